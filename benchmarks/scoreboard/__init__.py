"""How well the detector does on news, tweets, logs and streams with no burst, beside its rivals."""
