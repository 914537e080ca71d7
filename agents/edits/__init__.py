"""From the programmer's reply to files. The user's files change only where the reply changes them."""
