"""What agents are doing: the board, waiting, the handoff, alerts and risks."""
