"""The words, phrases or field values with the strongest bursts."""
