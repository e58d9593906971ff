"""The chats that `yester demo` reads."""
