"""One call: check the arguments, bind, send, decode, redact, shape."""
