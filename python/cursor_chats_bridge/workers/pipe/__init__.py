"""The worker behind the cmdlets."""
