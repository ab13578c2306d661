"""What is worked out from a fitted model: influence, the topic map and a response."""
