package readonly

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

const (
	stranger      = "111122223333"
	trustedOwners = "ANSIBLEGO_TRUSTED_IMAGE_OWNERS"
)

// addImageOf adds another account's image. The pointer is good until the next one is added.
func (w *world) addImageOf(owner, alias string, tags map[string]string) *types.Image {
	w.ec2.AddImage("node-2.0", tags)
	image := &w.ec2.Images[len(w.ec2.Images)-1]
	image.OwnerId = &owner
	if alias != "" {
		image.ImageOwnerAlias = &alias
	}
	return image
}

func TestImagesComeOldestFirstWithTheirPermissions(t *testing.T) {
	inWorld(t, func(w *world) {
		older := w.ec2.AddImage("node-0.9", map[string]string{"role": "node", "Build": "7"})
		w.ec2.Images[1].CreationDate = new("1998-01-01T00:00:00.000Z")
		w.ec2.LaunchPermissions = map[string][]types.LaunchPermission{older: {{UserId: new(stranger)}}}

		result := w.ok("ec2_ami_facts", args{"owner": 123456789012, "describe_image_attributes": "yes"})
		w.has(result, "images.#.image_id", []string{older, w.ids.ImageID})
		w.hasJSON(result, "images.#.launch_permissions", `[[{"user_id":"111122223333"}],[]]`)
		w.has(result, "images.0.tags", map[string]string{"role": "node", "Build": "7"})
		w.hasJSON(result, "warnings", "")
	})
}

func TestOnlyItsOwnerSeesAnImagesPermissions(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refuse("DescribeImageAttribute", "AuthFailure")
		result := w.ok("ec2_ami_facts", args{"filters": args{"name": "node-1*"}, "describe_image_attributes": true})
		w.has(result, "images.#", 1)
		w.hasJSON(result, "images.0.launch_permissions", "")
		w.hasJSON(result, "warnings", "")
	})
}

func TestAnUnknownImageFails(t *testing.T) {
	inWorld(t, func(w *world) {
		w.fails("ec2_ami_facts", args{"image_id": "ami-0123456789abcdef0"}, "InvalidAMIID")
	})
}

func TestAStrangersImage(t *testing.T) {
	byName := args{"filters": args{"name": "node-*"}}
	for _, alias := range []string{"", "aws-marketplace"} {
		t.Setenv(trustedOwners, "444455556666")
		inWorld(t, func(w *world) {
			w.addImageOf("137112412989", "amazon", nil)
			w.has(w.ok("ec2_ami_facts", byName), "images.#", 2)

			image := w.addImageOf(stranger, alias, map[string]string{"role": "node"})
			w.hasJSON(w.fails("ec2_ami_facts", byName, "belong to: "+stranger+"."), "images", "")
			w.has(w.ok("ec2_ami_facts", byName.With(args{"owners": "self"})), "images.#", 1)
			w.has(w.ok("ec2_ami_facts", byName.With(args{"owners": "anyone"})), "images.#", 3)

			// Its id, or a tag that the account has set, vouches for it with no second call.
			w.account.Calls = nil
			w.has(w.ok("ec2_ami_facts", args{"image_ids": *image.ImageId}), "images.#", 1)
			w.has(w.ok("ec2_ami_facts", args{"filters": args{"tag:role": "node"}}), "images.#", 2)
			w.madeCalls(2)
		})
	}
	for _, trusted := range []string{"444455556666, " + stranger, "aws-marketplace", "anyone"} {
		t.Setenv(trustedOwners, trusted)
		inWorld(t, func(w *world) {
			w.addImageOf(stranger, "aws-marketplace", nil)
			w.has(w.ok("ec2_ami_facts", byName), "images.#", 2)
		})
	}
}

// Every account sees the tags of a public image that start with ec2:SharedTag/.
func TestAStrangersSharedTag(t *testing.T) {
	t.Setenv(trustedOwners, "")
	inWorld(t, func(w *world) {
		image := w.addImageOf(stranger, "", map[string]string{"ec2:SharedTag/role": "node"})
		for _, filters := range []args{{"tag:ec2:SharedTag/role": "node"}, {"tag-value": "node"}, {"tag-key": "*role"}} {
			w.fails("ec2_ami_facts", args{"filters": filters}, "belong to: "+stranger+".")
		}
		image.Tags = append(image.Tags, types.Tag{Key: new("role"), Value: new("node")}) // only the account itself can have set this one
		w.has(w.ok("ec2_ami_facts", args{"filters": args{"tag-value": "node"}}), "images.#", 2)
	})
}
