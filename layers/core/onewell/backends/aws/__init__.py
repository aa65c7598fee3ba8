"""The ports on DynamoDB, SQS, SNS and S3."""
