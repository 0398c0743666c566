// Package cloudwatchx reads and writes CloudWatch's metric alarms.
package cloudwatchx

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/schemas"
	"github.com/aws/smithy-go/transport/http/protocol/awsquery"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// New returns a CloudWatch client. Use it in place of cloudwatch.NewFromConfig.
//
// AWS itself gets CBOR, which the SDK prefers and is tested with. Any other endpoint gets the
// query protocol, which CloudWatch also takes: moto before 5.2.6 answers CBOR with 404, and
// whatever stands in for Auto Scaling speaks the query protocol already.
func New(cfg aws.Config) *cloudwatch.Client {
	return cloudwatch.NewFromConfig(cfg, func(o *cloudwatch.Options) {
		if o.BaseEndpoint != nil && !awsx.IsAWSEndpoint(*o.BaseEndpoint) {
			o.Protocol = awsquery.New(schemas.GraniteServiceVersion20100801)
		}
	})
}
