// Package allfakes puts every fake service into one account.
package allfakes

import (
	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/elbfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/elbv2fake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/iamfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/scalingfake"
)

// New returns an empty account with every service.
func New() *awstest.Account {
	a := awstest.New()
	asgfake.Of(a)
	ec2fake.Of(a)
	ec2fake.BakeryOf(a)
	ec2fake.MachinesOf(a)
	ec2fake.FirewallsOf(a)
	ec2fake.KeyPairsOf(a)
	elbv2fake.Of(a)
	elbfake.Of(a)
	iamfake.Of(a)
	scalingfake.Of(a)
	return a
}
