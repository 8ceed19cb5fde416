"""Plain data that readers yield and the other layers pass around."""
