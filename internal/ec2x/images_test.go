package ec2x

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func TestLimitsOwner(t *testing.T) {
	for _, c := range []struct {
		input ec2.DescribeImagesInput
		want  bool
	}{
		{ec2.DescribeImagesInput{}, false},
		{ec2.DescribeImagesInput{Owners: []string{}, Filters: []types.Filter{Filter("name", "node-*")}}, false},
		{ec2.DescribeImagesInput{ExecutableUsers: []string{"self"}, Filters: []types.Filter{Filter("is-public", "false")}}, false},
		{ec2.DescribeImagesInput{Filters: []types.Filter{Filter("owner-alias", "amazon", "*")}}, false},
		{ec2.DescribeImagesInput{Filters: []types.Filter{Filter("owner-alias", "")}}, false},
		{ec2.DescribeImagesInput{Owners: []string{"self"}}, true},
		{ec2.DescribeImagesInput{Filters: []types.Filter{Filter("owner-alias", "amazon")}}, true},
		{ec2.DescribeImagesInput{ImageIds: []string{"ami-1"}}, true},
		{ec2.DescribeImagesInput{Filters: []types.Filter{Filter("owner-id", "123456789012")}}, true},
	} {
		if limitsOwner(&c.input) != c.want {
			t.Errorf("%s: want %v", ansiblemod.Marshal(c.input), c.want)
		}
	}
}
