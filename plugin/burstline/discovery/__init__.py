"""What burst here, with no query: from terms per time slice to tested stories."""
