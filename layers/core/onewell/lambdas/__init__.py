"""What the Lambda functions under `functions/` share."""
