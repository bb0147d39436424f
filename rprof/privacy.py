"""What may be passed on shows no finds for a group so small that they could be one person's."""

SMALLEST_GROUP = 5
