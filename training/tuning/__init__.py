"""The first stage of training: teach a small general encoder the language of judgments."""
