AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: onewell, one golden record for every well

Parameters:
  AlertEmail:
    Type: String
    Default: ""
    Description: Gets the alerts about datasets, and the stack's alarms. Empty for none.
  OidcIssuer:
    Type: String
    Default: ""
    AllowedPattern: (https://.+)?
    Description: The issuer whose tokens are taken beside API keys. Empty for none.
  OidcAudience:
    Type: String
    Default: ""
    Description: The audience that its tokens must name.
  OidcClientId:
    Type: String
    Default: ""
    Description: The console's client id at the issuer.
  BaseMap:
    Type: String
    Default: ""
    Description: The tile URL of the console's base map. Empty for none.
  SnowflakeSecretArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:.+)?
    Description: The secret that holds the settings and private key of a Snowflake share. Empty for none.
  SnowflakeSchedule:
    Type: String
    Default: rate(1 hour)
    Description: When the share is read.
  Workers:
    Type: Number
    Default: 16
    MinValue: 2
    MaxValue: 1000
    Description: How many Lambdas may work on each busy queue at once.

Conditions:
  HasEmail: !Not [!Equals [!Ref AlertEmail, ""]]
  HasShare: !Not [!Equals [!Ref SnowflakeSecretArn, ""]]

Globals:
  Function:
    Runtime: python3.14
    Architectures: [x86_64]
    Handler: app.handler
    Timeout: 29
    MemorySize: 1024
    Layers: [!Ref CoreLayer]
    LoggingConfig: {LogGroup: !Ref Logs}
    Environment:
      Variables:
        ONEWELL_STACK: !Ref AWS::StackName
        ONEWELL_TABLE: !Ref Table
        ONEWELL_BUCKET: !Ref DataBucket
        ONEWELL_LANDING_BUCKET: !Sub "${AWS::StackName}-landing-${AWS::AccountId}-${AWS::Region}"
        ONEWELL_UPLOAD_ORIGIN: !Sub "https://${DataBucket}.s3.${AWS::Region}.${AWS::URLSuffix}"
        ONEWELL_TRANSFORM_QUEUE: !Ref TransformQueue
        ONEWELL_MASTER_QUEUE: !Ref MasterQueue
        ONEWELL_JOBS_QUEUE: !Ref JobsQueue
        ONEWELL_PLANNING_QUEUE: !Ref PlanningQueue
        ONEWELL_SYNC_QUEUE: !Ref SyncQueue
        ONEWELL_MONITORING_QUEUE: !Ref MonitoringQueue
        ONEWELL_DELIVERIES_QUEUE: !Ref DeliveriesQueue
        ONEWELL_LOADERS_QUEUE: !Ref LoadersQueue
        ONEWELL_STATUSES_TOPIC: !Ref StatusTopic
        ONEWELL_RECORD_CHANGES_TOPIC: !Ref RecordChangesTopic
        ONEWELL_DATASETS_TOPIC: !Ref DatasetsTopic
        ONEWELL_ALERTS_TOPIC: !Ref AlertsTopic
        ONEWELL_OIDC_ISSUER: !Ref OidcIssuer
        ONEWELL_OIDC_AUDIENCE: !Ref OidcAudience
        ONEWELL_OIDC_CLIENT_ID: !Ref OidcClientId
        ONEWELL_BASE_MAP: !Ref BaseMap
        ONEWELL_SNOWFLAKE_SECRET: !Ref SnowflakeSecretArn

Resources:
  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64}
    Properties: {ContentUri: layers/core, CompatibleRuntimes: [python3.14], CompatibleArchitectures: [x86_64]}

  ReadersLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64}
    Properties: {ContentUri: layers/core, CompatibleRuntimes: [python3.14], CompatibleArchitectures: [x86_64]}

  SnowflakeLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64}
    Properties: {ContentUri: layers/core, CompatibleRuntimes: [python3.14], CompatibleArchitectures: [x86_64]}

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
      SSESpecification: {SSEEnabled: true}

  DataBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      VersioningConfiguration: {Status: Enabled}
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      LifecycleConfiguration:
        Rules:
          # As long as the table can be turned back, the bodies that it then points to are there.
          - {Status: Enabled, NoncurrentVersionExpiration: {NoncurrentDays: 35}, ExpiredObjectDeleteMarker: true}
          - {Status: Enabled, Prefix: loads/, ExpirationInDays: 30, NoncurrentVersionExpiration: {NoncurrentDays: 1}}
      CorsConfiguration:
        # The console uploads through signed links, which are their own credential.
        CorsRules:
          - {AllowedOrigins: ["*"], AllowedMethods: [GET, PUT], AllowedHeaders: ["*"]}

  DataBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref DataBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt DataBucket.Arn, !Sub "${DataBucket.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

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
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      LifecycleConfiguration:
        Rules: [{Status: Enabled, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 7}}]

  LandingBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref LandingBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt LandingBucket.Arn, !Sub "${LandingBucket.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  # A document is an item or, if too big for one, a file under bodies/. No function may write an API key.

  ReadKeys:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: dynamodb:BatchGetItem
            Resource: !GetAtt Table.Arn
            Condition: {"ForAllValues:StringLike": {dynamodb:LeadingKeys: "|keys*"}}

  ReadData:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:BatchGetItem, dynamodb:Query]
            Resource: !GetAtt Table.Arn
            Condition: {"ForAllValues:StringNotLike": {dynamodb:LeadingKeys: "|keys*"}}
          - Effect: Allow
            Action: s3:GetObject
            Resource: !Sub "${DataBucket.Arn}/bodies/*"

  WriteData:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:BatchWriteItem, dynamodb:DeleteItem, dynamodb:PutItem]
            Resource: !GetAtt Table.Arn
            Condition: {"ForAllValues:StringNotLike": {dynamodb:LeadingKeys: "|keys*"}}
          - Effect: Allow
            Action: [s3:PutObject, s3:DeleteObject]
            Resource: !Sub "${DataBucket.Arn}/bodies/*"
          - Effect: Allow
            Action: s3:ListBucket
            Resource: !GetAtt DataBucket.Arn

  # Queues and topics. The pipeline tries a message five times, and at a sixth delivery only makes sure of its status.

  TransformQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt TransformDeadLetters.Arn, maxReceiveCount: 6}

  TransformDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  MasterQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt MasterDeadLetters.Arn, maxReceiveCount: 6}

  MasterDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  JobsQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt JobsDeadLetters.Arn, maxReceiveCount: 6}

  JobsDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  PlanningQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt PlanningDeadLetters.Arn, maxReceiveCount: 6}

  PlanningDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  SyncQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt SyncDeadLetters.Arn, maxReceiveCount: 6}

  SyncDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  MonitoringQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt MonitoringDeadLetters.Arn, maxReceiveCount: 6}

  MonitoringDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  DeliveriesQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 720
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeliveriesDeadLetters.Arn, maxReceiveCount: 5}

  DeliveriesDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  IngestDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  RelayDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  LoadersQueue:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 86400, SqsManagedSseEnabled: true}

  StatusTopic:
    Type: AWS::SNS::Topic
    Properties: {TopicName: !Sub "${AWS::StackName}-statuschangedtopic", KmsMasterKeyId: alias/aws/sns}

  RecordChangesTopic:
    Type: AWS::SNS::Topic
    Properties: {TopicName: !Sub "${AWS::StackName}-recordschangedtopic", KmsMasterKeyId: alias/aws/sns}

  DatasetsTopic:
    Type: AWS::SNS::Topic
    Properties: {KmsMasterKeyId: alias/aws/sns}

  AlertsTopic:
    Type: AWS::SNS::Topic
    Properties: {KmsMasterKeyId: alias/aws/sns}

  AlertsByEmail:
    Type: AWS::SNS::Subscription
    Condition: HasEmail
    Properties: {TopicArn: !Ref AlertsTopic, Protocol: email, Endpoint: !Ref AlertEmail}

  # The API

  Api:
    Type: AWS::Serverless::Api
    Properties:
      StageName: live
      EndpointConfiguration: {Type: REGIONAL}
      MethodSettings:
        - {ResourcePath: "/*", HttpMethod: "*", ThrottlingRateLimit: 200, ThrottlingBurstLimit: 400}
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
      Policies: [!Ref ReadKeys]

  StorageApiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/storage_api
      Policies:
        - !Ref ReadData
        - !Ref WriteData
        - Statement:
            - Effect: Allow
              Action: sns:Publish
              Resource: !Ref StatusTopic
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
      Policies: [!Ref ReadData, !Ref WriteData]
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
      Policies:
        - !Ref ReadData
        - !Ref WriteData
        - Statement:
            # A signed link can do only what its signer may.
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub "${DataBucket.Arn}/loads/*"
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub "${DataBucket.Arn}/reports/*"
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
      Policies: [!Ref ReadData, !Ref WriteData]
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
      # The page learns a key's partitions before it can call a route, so this function checks keys too.
      Policies: [!Ref ReadData, !Ref ReadKeys]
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

  # The pipeline. SAM lets a function that reads a queue or a stream read any in the account, which each Deny undoes.

  IngestFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/ingest
      DeadLetterQueue: {Type: SQS, TargetArn: !GetAtt IngestDeadLetters.Arn}
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:BatchWriteItem, dynamodb:PutItem]
              Resource: !GetAtt Table.Arn
              Condition: {"ForAllValues:StringLike": {dynamodb:LeadingKeys: "*|load*"}}
      Events:
        Files:
          Type: S3
          Properties: {Bucket: !Ref LandingBucket, Events: "s3:ObjectCreated:*"}

  PlanningFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/planning
      Timeout: 900
      MemorySize: 3008
      EphemeralStorage: {Size: 10240}
      Layers: [!Ref ReadersLayer]
      Policies:
        - !Ref ReadData
        - !Ref WriteData
        - Statement:
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: [!GetAtt JobsQueue.Arn, !GetAtt SyncQueue.Arn]
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
              Resource: !Sub "${DataBucket.Arn}/loads/*"
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub "${DataBucket.Arn}/reports/*"
            - Effect: Allow
              Action: s3:GetObjectVersion
              Resource: !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-landing-${AWS::AccountId}-${AWS::Region}/*"
            # Without this, S3 says that a file which has gone is forbidden.
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-landing-${AWS::AccountId}-${AWS::Region}"
            - Effect: Deny
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              NotResource: !GetAtt PlanningQueue.Arn
            - Effect: Allow
              Action: sqs:ChangeMessageVisibility
              Resource: !GetAtt PlanningQueue.Arn
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt PlanningQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 4}

  SyncFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/sync
      Timeout: 900
      MemorySize: 3008
      EphemeralStorage: {Size: 10240}
      Layers: [!Ref SnowflakeLayer]
      Policies:
        - !Ref ReadData
        - !Ref WriteData
        - Statement:
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub "${DataBucket.Arn}/loads/*"
            - !If
              - HasShare
              - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref SnowflakeSecretArn}
              - !Ref AWS::NoValue
            - Effect: Deny
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              NotResource: !GetAtt SyncQueue.Arn
            - Effect: Allow
              Action: sqs:ChangeMessageVisibility
              Resource: !GetAtt SyncQueue.Arn
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt SyncQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 4}
        Schedule:
          Type: ScheduleV2
          Properties:
            ScheduleExpression: !Ref SnowflakeSchedule
            State: !If [HasShare, ENABLED, DISABLED]
            Input: '{"scheduledTime": "<aws.scheduler.scheduled-time>"}'

  RelayFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/relay
      Timeout: 120
      Policies:
        - Statement:
            - Effect: Allow
              Action: sqs:SendMessage
              Resource:
                - !GetAtt TransformQueue.Arn
                - !GetAtt MasterQueue.Arn
                - !GetAtt PlanningQueue.Arn
                - !GetAtt SyncQueue.Arn
                - !GetAtt MonitoringQueue.Arn
            - Effect: Allow
              Action: sns:Publish
              Resource: !Ref RecordChangesTopic
            - Effect: Deny
              Action: [dynamodb:DescribeStream, dynamodb:GetRecords, dynamodb:GetShardIterator]
              NotResource: !GetAtt Table.StreamArn
      Events:
        Changes:
          Type: DynamoDB
          Properties:
            Stream: !GetAtt Table.StreamArn
            StartingPosition: TRIM_HORIZON
            BatchSize: 1000
            MaximumBatchingWindowInSeconds: 1
            # A change that cannot be relayed is singled out and set aside, or it would hold up all that follow.
            BisectBatchOnFunctionError: true
            MaximumRetryAttempts: 20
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
        - !Ref ReadData
        - !Ref WriteData
        - Statement:
            - Effect: Allow
              Action: sns:Publish
              Resource: !Ref StatusTopic
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: [!GetAtt TransformQueue.Arn, !GetAtt MasterQueue.Arn]
            - Effect: Deny
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              NotResource: !GetAtt TransformQueue.Arn
            - Effect: Allow
              Action: sqs:ChangeMessageVisibility
              Resource: !GetAtt TransformQueue.Arn
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt TransformQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: !Ref Workers}

  MasterFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/master
      Timeout: 300
      MemorySize: 1769
      Policies:
        - !Ref ReadData
        - !Ref WriteData
        - Statement:
            - Effect: Allow
              Action: sns:Publish
              Resource: !Ref StatusTopic
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: !GetAtt MasterQueue.Arn
            - Effect: Deny
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              NotResource: !GetAtt MasterQueue.Arn
            - Effect: Allow
              Action: sqs:ChangeMessageVisibility
              Resource: !GetAtt MasterQueue.Arn
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt MasterQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: !Ref Workers}

  JobsFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/jobs
      Timeout: 300
      MemorySize: 1769
      Policies:
        - !Ref ReadData
        - !Ref WriteData
        - Statement:
            - Effect: Allow
              Action: sns:Publish
              Resource: [!Ref StatusTopic, !Ref RecordChangesTopic]
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: [!GetAtt TransformQueue.Arn, !GetAtt MasterQueue.Arn]
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub "${DataBucket.Arn}/loads/*"
            - Effect: Deny
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              NotResource: !GetAtt JobsQueue.Arn
            - Effect: Allow
              Action: sqs:ChangeMessageVisibility
              Resource: !GetAtt JobsQueue.Arn
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt JobsQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: !Ref Workers}

  # Monitoring of datasets

  DeliveriesFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/deliveries
      Timeout: 120
      Policies:
        - !Ref ReadData
        - !Ref WriteData
        - Statement:
            - Effect: Deny
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              NotResource: !GetAtt DeliveriesQueue.Arn
            - Effect: Allow
              Action: sqs:ChangeMessageVisibility
              Resource: !GetAtt DeliveriesQueue.Arn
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
      Policies:
        - !Ref ReadData
        - !Ref WriteData
        - Statement:
            - Effect: Allow
              Action: sns:Publish
              Resource: [!Ref DatasetsTopic, !Ref AlertsTopic]
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: !GetAtt LoadersQueue.Arn
            - Effect: Deny
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              NotResource: !GetAtt MonitoringQueue.Arn
            - Effect: Allow
              Action: sqs:ChangeMessageVisibility
              Resource: !GetAtt MonitoringQueue.Arn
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
      Policies:
        - Statement:
            - Effect: Allow
              Action: dynamodb:Query
              Resource: !GetAtt Table.Arn
              Condition: {"ForAllValues:StringNotLike": {dynamodb:LeadingKeys: "|keys*"}}
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: !GetAtt MonitoringQueue.Arn
      Events:
        Tick:
          Type: ScheduleV2
          Properties: {ScheduleExpression: rate(1 minute)}

  # Monitoring of the stack

  Logs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: 90}

  AlarmsTopic:
    Type: AWS::SNS::Topic
    Metadata:
      checkov:
        skip: [{id: CKV_AWS_26, comment: "CloudWatch cannot use SNS's own key, and an alarm holds no data"}]

  AlarmsByEmail:
    Type: AWS::SNS::Subscription
    Condition: HasEmail
    Properties: {TopicArn: !Ref AlarmsTopic, Protocol: email, Endpoint: !Ref AlertEmail}

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Messages were set aside. `onewell dead-letters` lists them.
      AlarmActions: [!Ref AlarmsTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Metrics:
        - {Id: total, Expression: SUM(METRICS())}
        - Id: transform
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateNumberOfMessagesVisible,
              Dimensions: [{Name: QueueName, Value: !GetAtt TransformDeadLetters.QueueName}]}}
        - Id: master
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateNumberOfMessagesVisible,
              Dimensions: [{Name: QueueName, Value: !GetAtt MasterDeadLetters.QueueName}]}}
        - Id: jobs
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateNumberOfMessagesVisible,
              Dimensions: [{Name: QueueName, Value: !GetAtt JobsDeadLetters.QueueName}]}}
        - Id: planning
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateNumberOfMessagesVisible,
              Dimensions: [{Name: QueueName, Value: !GetAtt PlanningDeadLetters.QueueName}]}}
        - Id: sync
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateNumberOfMessagesVisible,
              Dimensions: [{Name: QueueName, Value: !GetAtt SyncDeadLetters.QueueName}]}}
        - Id: monitoring
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateNumberOfMessagesVisible,
              Dimensions: [{Name: QueueName, Value: !GetAtt MonitoringDeadLetters.QueueName}]}}
        - Id: deliveries
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateNumberOfMessagesVisible,
              Dimensions: [{Name: QueueName, Value: !GetAtt DeliveriesDeadLetters.QueueName}]}}
        - Id: ingest
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateNumberOfMessagesVisible,
              Dimensions: [{Name: QueueName, Value: !GetAtt IngestDeadLetters.QueueName}]}}
        - Id: relay
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateNumberOfMessagesVisible,
              Dimensions: [{Name: QueueName, Value: !GetAtt RelayDeadLetters.QueueName}]}}

  QueueAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A message has waited for more than two hours.
      AlarmActions: [!Ref AlarmsTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 7200
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Metrics:
        - {Id: oldest, Expression: MAX(METRICS())}
        - Id: transform
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateAgeOfOldestMessage,
              Dimensions: [{Name: QueueName, Value: !GetAtt TransformQueue.QueueName}]}}
        - Id: master
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateAgeOfOldestMessage,
              Dimensions: [{Name: QueueName, Value: !GetAtt MasterQueue.QueueName}]}}
        - Id: jobs
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateAgeOfOldestMessage,
              Dimensions: [{Name: QueueName, Value: !GetAtt JobsQueue.QueueName}]}}
        - Id: planning
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateAgeOfOldestMessage,
              Dimensions: [{Name: QueueName, Value: !GetAtt PlanningQueue.QueueName}]}}
        - Id: sync
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateAgeOfOldestMessage,
              Dimensions: [{Name: QueueName, Value: !GetAtt SyncQueue.QueueName}]}}
        - Id: monitoring
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateAgeOfOldestMessage,
              Dimensions: [{Name: QueueName, Value: !GetAtt MonitoringQueue.QueueName}]}}
        - Id: deliveries
          ReturnData: false
          MetricStat:
            {Period: 300, Stat: Maximum, Metric: {Namespace: AWS/SQS, MetricName: ApproximateAgeOfOldestMessage,
              Dimensions: [{Name: QueueName, Value: !GetAtt DeliveriesQueue.QueueName}]}}

  RelayLagAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The relay is half an hour behind. The stream keeps changes for 24 hours.
      AlarmActions: [!Ref AlarmsTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1800000
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Namespace: AWS/Lambda
      MetricName: IteratorAge
      Statistic: Maximum
      Period: 300
      Dimensions: [{Name: FunctionName, Value: !Ref RelayFunction}]

  ScheduleAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The check for late datasets is failing.
      AlarmActions: [!Ref AlarmsTopic]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 2
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      Namespace: AWS/Lambda
      MetricName: Errors
      Statistic: Sum
      Period: 300
      Dimensions: [{Name: FunctionName, Value: !Ref ScheduleFunction}]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "alarm", "width": 24, "height": 2, "properties": {"alarms":
            ["${DeadLettersAlarm.Arn}", "${QueueAgeAlarm.Arn}", "${RelayLagAlarm.Arn}", "${ScheduleAlarm.Arn}"]}},
          {"type": "metric", "width": 8, "properties": {"title": "Messages handled", "region": "${AWS::Region}", "metrics": [
            [{"expression": "SEARCH('{onewell,service,queue} service=\"${AWS::StackName}\" Handled', 'Sum')"}]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Messages failed", "region": "${AWS::Region}", "metrics": [
            [{"expression": "SEARCH('{onewell,service,queue} service=\"${AWS::StackName}\" Failed', 'Sum')"}]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Time for a message", "region": "${AWS::Region}", "metrics": [
            [{"expression": "SEARCH('{onewell,service,queue} service=\"${AWS::StackName}\" Duration', 'Average')"}]]}},
          {"type": "metric", "width": 12, "properties": {"title": "Waiting", "region": "${AWS::Region}", "metrics": [
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${JobsQueue.QueueName}"],
            ["...", "${TransformQueue.QueueName}"], ["...", "${MasterQueue.QueueName}"],
            ["...", "${PlanningQueue.QueueName}"], ["...", "${DeliveriesQueue.QueueName}"]]}},
          {"type": "metric", "width": 12, "properties": {"title": "Table", "region": "${AWS::Region}", "stat": "Sum",
            "metrics": [["AWS/DynamoDB", "ConsumedWriteCapacityUnits", "TableName", "${Table}"],
              [".", "ConsumedReadCapacityUnits", ".", "."], [".", "WriteThrottleEvents", ".", "."]]}}
        ]}

Outputs:
  ApiUrl:
    Description: The value for ONEWELL_URL. With a final / it is the console.
    Value: !Sub "https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/live"
  LandingBucketName:
    Description: Files copied here are loaded
    Value: !Ref LandingBucket
  DataBucketName:
    Description: Holds each load's report under reports/
    Value: !Ref DataBucket
  DeliveriesQueueUrl:
    Description: Takes load reports
    Value: !Ref DeliveriesQueue
  LoadersQueueUrl:
    Description: Your smart feeds' loaders read this
    Value: !Ref LoadersQueue
  StatusTopicArn: {Value: !Ref StatusTopic}
  RecordChangesTopicArn: {Value: !Ref RecordChangesTopic}
  DatasetsTopicArn: {Value: !Ref DatasetsTopic}
  AlertsTopicArn: {Value: !Ref AlertsTopic}
  AlarmsTopicArn: {Value: !Ref AlarmsTopic}
  TableName: {Value: !Ref Table}
  TransformQueueUrl: {Value: !Ref TransformQueue}
  MasterQueueUrl: {Value: !Ref MasterQueue}
  JobsQueueUrl: {Value: !Ref JobsQueue}
  PlanningQueueUrl: {Value: !Ref PlanningQueue}
  SyncQueueUrl: {Value: !Ref SyncQueue}
  MonitoringQueueUrl: {Value: !Ref MonitoringQueue}
