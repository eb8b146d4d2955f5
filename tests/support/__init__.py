"""What tests share: servers, fixtures, made-up data, a fault proxy and an oracle."""
