"""What makes the server safe to share: who may reach it, and keeping its users apart."""
