package cluster

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
)

func TestAnEmptyImageOwnerIsTheAccount(t *testing.T) {
	fake := awstest.New()
	cloud := ec2fake.Of(fake)
	own := cloud.AddImage("node-1", nil)
	cloud.Image(cloud.AddImage("node-2", nil)).OwnerId = new("666666666666")

	a := account{ec2: ec2.NewFromConfig(fake.Config())}
	for _, owner := range []string{"self", "", " "} {
		found, err := a.matchingImages(t.Context(), Image{Name: "node-*", Owner: owner})
		if err != nil || len(found) != 1 || *found[0].ImageId != own {
			t.Errorf("the owner %q gave %d images and the error %v", owner, len(found), err)
		}
	}
}
