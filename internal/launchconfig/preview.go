package launchconfig

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

// Planned are the launch configurations that check mode carries to later tasks. Their user data is a digest.
const Planned preview.Kind[*astypes.LaunchConfiguration] = "launch-configuration"

func withPlanned(ctx context.Context, names []string, listed []astypes.LaunchConfiguration) []astypes.LaunchConfiguration {
	subjectOf := func(c astypes.LaunchConfiguration) preview.Subject {
		return Planned.Named(aws.ToString(c.LaunchConfigurationName))
	}
	choose := func(c *astypes.LaunchConfiguration, m preview.Match) (astypes.LaunchConfiguration, bool) {
		return *c, len(names) == 0 || slices.Contains(names, m.Name)
	}
	return preview.Over(ctx, Planned, listed, subjectOf, choose)
}

// UserDataDigest returns what a preview keeps of user data: enough to tell whether it has changed.
// A digest, and no user data, stay as they are. So two values are equal if their digests are.
func UserDataDigest(encoded *string) *string {
	const mark = "sha256:" // base64 has no colon
	text := strings.Join(strings.Fields(aws.ToString(encoded)), "")
	if text == "" || strings.HasPrefix(text, mark) {
		return encoded
	}
	return new(fmt.Sprintf("%s%x", mark, sha256.Sum256([]byte(text))))
}
