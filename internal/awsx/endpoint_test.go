package awsx_test

import (
	"testing"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

func TestWhichHostsAreAWSsOwn(t *testing.T) {
	for host, want := range map[string]bool{
		"monitoring.us-east-1.amazonaws.com":                 true,
		"Monitoring.US-EAST-1.AmazonAWS.com.:443":            true,
		"monitoring-fips.us-east-1.amazonaws.com":            true,
		"monitoring.us-gov-west-1.amazonaws.com":             true,
		"vpce-1.monitoring.us-east-1.vpce.amazonaws.com":     true,
		"monitoring.us-east-1.api.aws":                       true,
		"monitoring.cn-north-1.amazonaws.com.cn":             true,
		"monitoring.cn-north-1.api.amazonwebservices.com.cn": true,
		"monitoring.eusc-de-east-1.amazonaws.eu":             true,
		"monitoring.us-iso-east-1.c2s.ic.gov":                true,
		"us-east-1.signin.aws.amazon.com":                    true,

		"127.0.0.1:5000": false,
		"localstack.aws": false,
		"monitoring.us-east-1.amazonaws.com.example.org": false,
		"ec2-192-0-2-1.compute-1.amazonaws.com:5000":     false,
		"ec2-192-0-2-1.eu-west-1.compute.amazonaws.com":  false,
		"moto-1.us-east-1.elb.amazonaws.com":             false,
		"moto-1.elb.us-east-1.amazonaws.com":             false,
		"a1.execute-api.us-east-1.amazonaws.com":         false,
		"a1.lambda-url.us-east-1.on.aws":                 false,
	} {
		if got := awsx.IsAWSEndpoint("https://" + host); got != want {
			t.Errorf("%s: %v", host, got)
		}
	}
}
