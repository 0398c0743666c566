package ec2x

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// network answers as EC2 may: filters take wildcards, and a page holds one item or none.
type network struct{ calls int }

// onePage returns the row at the token if it passes the filters, and the next token.
func onePage(rows []map[string]string, filters []types.Filter, token *string) (row map[string]string, next *string) {
	i, _ := strconv.Atoi(aws.ToString(token))
	if i+1 < len(rows) {
		next = new(strconv.Itoa(i + 1))
	}
	for _, filter := range filters {
		matches := func(pattern string) bool {
			ok, _ := path.Match(pattern, rows[i][*filter.Name])
			return ok
		}
		if !slices.ContainsFunc(filter.Values, matches) {
			return nil, next
		}
	}
	return rows[i], next
}

func (n *network) DescribeSecurityGroups(_ context.Context, in *ec2.DescribeSecurityGroupsInput, _ ...func(*ec2.Options)) (*ec2.DescribeSecurityGroupsOutput, error) {
	n.calls++
	row, next := onePage([]map[string]string{
		{"id": "sg-1", "group-name": "web", "vpc-id": "vpc-a"},
		{"id": "sg-2", "group-name": "web", "vpc-id": "vpc-b"},
		{"id": "sg-3", "group-name": "web*", "vpc-id": "vpc-a"},
	}, in.Filters, in.NextToken)
	out := &ec2.DescribeSecurityGroupsOutput{NextToken: next}
	if row != nil {
		out.SecurityGroups = []types.SecurityGroup{{GroupId: new(row["id"]), GroupName: new(row["group-name"])}}
	}
	return out, nil
}

func (n *network) DescribeSubnets(_ context.Context, in *ec2.DescribeSubnetsInput, _ ...func(*ec2.Options)) (*ec2.DescribeSubnetsOutput, error) {
	row, next := onePage([]map[string]string{
		{"subnet-id": "subnet-1", "vpc-id": "vpc-a"},
		{"subnet-id": "subnet-2", "vpc-id": "vpc-b"},
		{"subnet-id": "subnet-3", "vpc-id": "vpc-a"},
	}, in.Filters, in.NextToken)
	out := &ec2.DescribeSubnetsOutput{NextToken: next}
	if row != nil {
		out.Subnets = []types.Subnet{{SubnetId: new(row["subnet-id"]), VpcId: new(row["vpc-id"])}}
	}
	return out, nil
}

func TestSecurityGroupIDs(t *testing.T) {
	for _, c := range []struct{ vpc, groups, want string }{
		{"vpc-a", "web*,sg-9,web,sg-1", "sg-3 sg-9 sg-1"},
		{"vpc-b", "web", "sg-2"},
		{"vpc-b", "w*", `security group "w*" does not exist in vpc-b`},
		{"", "db", `security group "db" does not exist`},
		{"", "web", `several security groups are named "web" (sg-1, sg-2): give the id of one`},
		{"vpc-a", "web,", "the list of security groups has an empty item"},
	} {
		ids, err := SecurityGroupIDs(t.Context(), &network{}, c.vpc, strings.Split(c.groups, ","))
		got := strings.Join(ids, " ")
		if err != nil {
			got = err.Error()
		}
		if got != c.want || errors.Is(err, ErrNotFound) != strings.Contains(got, "not exist") {
			t.Errorf("%s in %q: got %s, want %s", c.groups, c.vpc, got, c.want)
		}
	}
}

func TestSecurityGroupIDsCostNoCall(t *testing.T) {
	client := &network{}
	if _, err := SecurityGroupIDs(t.Context(), client, "", []string{"sg-1"}); err != nil || client.calls > 0 {
		t.Errorf("%d calls, error %v", client.calls, err)
	}
}

func TestVPCOfSubnets(t *testing.T) {
	for subnets, want := range map[string]string{
		"":                  "",
		"subnet-3 subnet-1": "vpc-a",
		"subnet-*":          `subnet "subnet-*" does not exist`,
		"subnet-1 subnet-2": "the subnets must be in one VPC, but subnet-1 is in vpc-a and subnet-2 is in vpc-b",
	} {
		got, err := VPCOfSubnets(t.Context(), &network{}, strings.Fields(subnets))
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", subnets, got, want)
		}
	}
}
