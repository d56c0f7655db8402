"""Each message says which turn it is in."""


def test_messages_count_their_turn_and_a_rewound_one_has_its_successors_number(cursor, bridge):
    cursor.chat("c")
    cursor.prompt("c", "first")
    cursor.reply("c", "one")
    cursor.prompt("c", "second")
    cursor.reply("c", "two")
    bridge.sync()
    cursor.rewind("c", 2)
    cursor.prompt("c", "second again")
    cursor.reply("c", "two again")
    cursor.prompt("c", "third")
    turns = {message.text: message.turn for message in bridge.messages("c", include_rewound=True)}
    assert turns == {"first": 1, "one": 1, "second": 2, "two": 2, "second again": 2, "two again": 2, "third": 3}
    assert bridge.entries(last=1).of("turn") == [3]
