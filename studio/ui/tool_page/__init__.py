"""One tool on one screen: command, inputs, reply, fields, and what the model sees."""
