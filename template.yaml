AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: onewell, one golden record for every well

Globals:
  Function:
    Runtime: python3.13
    Architectures: [x86_64]
    Handler: app.handler
    Timeout: 29
    MemorySize: 1024
    Layers: [!Ref CoreLayer]
    Environment:
      Variables:
        ONEWELL_TABLE: !Ref Table
        ONEWELL_BUCKET: !Ref DataBucket
        ONEWELL_TRANSFORM_QUEUE: !Ref TransformQueue
        ONEWELL_MASTER_QUEUE: !Ref MasterQueue
        ONEWELL_JOBS_QUEUE: !Ref JobsQueue
        ONEWELL_MONITORING_QUEUE: !Ref MonitoringQueue
        ONEWELL_LOADERS_QUEUE: !Ref LoadersQueue
        ONEWELL_DATASETS_TOPIC: !Ref DatasetsTopic
        ONEWELL_ALERTS_TOPIC: !Ref AlertsTopic
        ONEWELL_STATUSES_TOPIC: !Ref StatusTopic
        ONEWELL_RECORD_CHANGES_TOPIC: !Ref RecordChangesTopic

Resources:
  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64}
    Properties:
      ContentUri: layers/core
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]

  # Data

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      StreamSpecification: {StreamViewType: NEW_IMAGE}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  DataBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true

  LandingBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      # Named, because a reference to it from the function that it triggers would be a cycle.
      BucketName: !Sub "${AWS::StackName}-landing-${AWS::AccountId}-${AWS::Region}"
      VersioningConfiguration: {Status: Enabled}
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true

  DataAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action:
              - dynamodb:BatchGetItem
              - dynamodb:BatchWriteItem
              - dynamodb:DeleteItem
              - dynamodb:PutItem
              - dynamodb:Query
            Resource: !GetAtt Table.Arn
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject, s3:DeleteObject, s3:ListBucket]
            Resource: [!GetAtt DataBucket.Arn, !Sub "${DataBucket.Arn}/*"]

  # Queues and topics

  TransformQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt TransformDeadLetters.Arn, maxReceiveCount: 5}

  TransformDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  MasterQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt MasterDeadLetters.Arn, maxReceiveCount: 5}

  MasterDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  JobsQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt JobsDeadLetters.Arn, maxReceiveCount: 5}

  JobsDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  MonitoringQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt MonitoringDeadLetters.Arn, maxReceiveCount: 5}

  MonitoringDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  DeliveriesQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeliveriesDeadLetters.Arn, maxReceiveCount: 5}

  DeliveriesDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  LoadersQueue:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 86400, SqsManagedSseEnabled: true}

  IngestDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  RelayDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  StatusTopic:
    Type: AWS::SNS::Topic
    Properties:
      TopicName: !Sub "${AWS::StackName}-statuschangedtopic"

  RecordChangesTopic:
    Type: AWS::SNS::Topic
    Properties:
      TopicName: !Sub "${AWS::StackName}-recordschangedtopic"

  DatasetsTopic:
    Type: AWS::SNS::Topic

  AlertsTopic:
    Type: AWS::SNS::Topic

  # The API

  Api:
    Type: AWS::Serverless::Api
    Properties:
      StageName: live
      EndpointConfiguration: {Type: REGIONAL}
      Auth:
        DefaultAuthorizer: Key
        Authorizers:
          Key:
            FunctionArn: !GetAtt AuthorizerFunction.Arn
            FunctionPayloadType: REQUEST
            # A credential may be in either of two headers, and a cache would need both. So revoking is immediate too.
            Identity: {ReauthorizeEvery: 0}
      GatewayResponses:
        UNAUTHORIZED:
          StatusCode: "401"
          ResponseTemplates:
            application/json: >-
              {"code": 401, "reason": "Unauthorized",
              "message": "send a valid key in the header 'Authorization: Bearer KEY'"}

  AuthorizerFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/authorizer
      Policies:
        - Statement:
            - Effect: Allow
              Action: dynamodb:BatchGetItem
              Resource: !GetAtt Table.Arn

  StorageApiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/storage_api
      Policies:
        - !Ref DataAccess
        - SNSPublishMessagePolicy: {TopicName: !GetAtt StatusTopic.TopicName}
      Events:
        StorageGet:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/storage/v2/{proxy+}"}
        StoragePut:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/storage/v2/{proxy+}"}
        StoragePost:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/storage/v2/{proxy+}"}
        StorageDelete:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: DELETE, Path: "/api/storage/v2/{proxy+}"}
        SearchPost:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/search/v2/{proxy+}"}
        StatusPost:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/status-processor/v1/{proxy+}"}

  MasteringApiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/mastering_api
      Policies: [!Ref DataAccess]
      Events:
        MasteringGet:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/data-mastering/v1/{proxy+}"}
        MasteringPut:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/data-mastering/v1/{proxy+}"}
        MasteringPost:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/data-mastering/v1/{proxy+}"}
        MasteringDelete:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: DELETE, Path: "/data-mastering/v1/{proxy+}"}
        ApiMasteringGet:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/data-mastering/v1/{proxy+}"}
        ApiMasteringPut:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/data-mastering/v1/{proxy+}"}
        ApiMasteringPost:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/data-mastering/v1/{proxy+}"}
        ApiMasteringDelete:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: DELETE, Path: "/api/data-mastering/v1/{proxy+}"}
        MappingGet:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/mapping/v1/{proxy+}"}
        MappingPut:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/mapping/v1/{proxy+}"}
        MappingPost:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/mapping/v1/{proxy+}"}
        MappingDelete:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: DELETE, Path: "/api/mapping/v1/{proxy+}"}

  WellsApiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/wells_api
      Policies: [!Ref DataAccess]
      Events:
        WellsGet:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/wells/v1/{proxy+}"}
        WellsPut:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/wells/v1/{proxy+}"}
        WellsPost:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/wells/v1/{proxy+}"}
        OpenApi:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /openapi.json}
        Health:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /health, Auth: {Authorizer: NONE}}

  DatasetsApiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/datasets_api
      Policies: [!Ref DataAccess]
      Events:
        DatasetRootGet:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/dataset"}
        DatasetRootPost:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/dataset"}
        DatasetGet:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/dataset/{proxy+}"}
        DatasetPost:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/dataset/{proxy+}"}
        DatasetDelete:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: DELETE, Path: "/api/dataset/{proxy+}"}
        CalendarGet:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/calendar/{proxy+}"}
        CalendarPost:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/calendar/{proxy+}"}
        CalendarDelete:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: DELETE, Path: "/api/calendar/{proxy+}"}
        GroupGet:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/group/{proxy+}"}
        GroupPost:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/group/{proxy+}"}
        GroupDelete:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: DELETE, Path: "/api/group/{proxy+}"}

  ConsoleFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/console
      Policies: [!Ref DataAccess]
      Events:
        Page:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/", Auth: {Authorizer: NONE}}
        Files:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/console/{proxy+}", Auth: {Authorizer: NONE}}
        ConsoleGet:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/console/v1/{proxy+}"}

  # The pipeline

  IngestFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/ingest
      Timeout: 900
      MemorySize: 3008
      Policies:
        - !Ref DataAccess
        - SNSPublishMessagePolicy: {TopicName: !GetAtt StatusTopic.TopicName}
        - S3ReadPolicy: {BucketName: !Sub "${AWS::StackName}-landing-${AWS::AccountId}-${AWS::Region}"}
      DeadLetterQueue: {Type: SQS, TargetArn: !GetAtt IngestDeadLetters.Arn}
      Events:
        Files:
          Type: S3
          Properties: {Bucket: !Ref LandingBucket, Events: "s3:ObjectCreated:*"}

  RelayFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/relay
      Timeout: 120
      Policies:
        - SQSSendMessagePolicy: {QueueName: !GetAtt TransformQueue.QueueName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt MasterQueue.QueueName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt JobsQueue.QueueName}
        - SNSPublishMessagePolicy: {TopicName: !GetAtt RecordChangesTopic.TopicName}
      Events:
        Changes:
          Type: DynamoDB
          Properties:
            Stream: !GetAtt Table.StreamArn
            StartingPosition: TRIM_HORIZON
            BatchSize: 1000
            MaximumBatchingWindowInSeconds: 1
            FilterCriteria:
              Filters:
                - Pattern: '{"dynamodb": {"NewImage": {"event": {"S": [{"exists": true}]}}}}'
            DestinationConfig:
              OnFailure: {Type: SQS, Destination: !GetAtt RelayDeadLetters.Arn}

  TransformFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/transform
      Timeout: 300
      MemorySize: 1769
      Policies:
        - !Ref DataAccess
        - SNSPublishMessagePolicy: {TopicName: !GetAtt StatusTopic.TopicName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt TransformQueue.QueueName}
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt TransformQueue.Arn
            BatchSize: 2
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 16}

  MasterFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/master
      Timeout: 300
      MemorySize: 1769
      Policies:
        - !Ref DataAccess
        - SNSPublishMessagePolicy: {TopicName: !GetAtt StatusTopic.TopicName}
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt MasterQueue.Arn
            BatchSize: 2
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 16}

  JobsFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/jobs
      Timeout: 300
      MemorySize: 3008
      Policies:
        - !Ref DataAccess
        - SNSPublishMessagePolicy: {TopicName: !GetAtt StatusTopic.TopicName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt JobsQueue.QueueName}
        - SNSPublishMessagePolicy: {TopicName: !GetAtt RecordChangesTopic.TopicName}
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt JobsQueue.Arn
            BatchSize: 2
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 16}

  # Monitoring

  DeliveriesFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/deliveries
      Timeout: 120
      Policies: [!Ref DataAccess]
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt DeliveriesQueue.Arn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 8}

  MonitoringFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/monitoring
      Timeout: 300
      Policies: [!Ref DataAccess]
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt MonitoringQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 8}

  ScheduleFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/schedule
      Timeout: 60
      Policies: [!Ref DataAccess]
      Events:
        Tick:
          Type: ScheduleV2
          Properties: {ScheduleExpression: rate(1 minute)}

Outputs:
  ApiUrl:
    Description: The value for ONEWELL_URL
    Value: !Sub "https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/live"
  LandingBucketName:
    Description: Files copied here are loaded
    Value: !Ref LandingBucket
  DataBucketName:
    Description: Holds each load's report under loads/
    Value: !Ref DataBucket
  TableName:
    Value: !Ref Table
  StatusTopicArn:
    Value: !Ref StatusTopic
  RecordChangesTopicArn:
    Value: !Ref RecordChangesTopic
