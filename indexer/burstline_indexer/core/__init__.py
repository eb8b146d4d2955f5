"""What every layer of both packages uses: errors, options, progress, text and time."""
