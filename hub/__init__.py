"""Export and push to the Hugging Face Hub: model, data set, metric and demo."""
