package launchconfig

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Planned are the launch configurations that check mode carries to later tasks. Their user data is a digest.
const Planned preview.Kind[*astypes.LaunchConfiguration] = preview.ConfigurationKind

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
// It is a placeholder in base64, so a playbook can decode it as it would user data, and a real task refuses it.
// A digest, and no user data, stay as they are. So two values are equal if their digests are.
func UserDataDigest(encoded *string) *string {
	const kind = "user-data"
	text := strings.Join(strings.Fields(aws.ToString(encoded)), "")
	decoded, _ := base64.StdEncoding.DecodeString(text)
	if text == "" || bytes.HasPrefix(decoded, []byte(ansiblemod.Placeholder(kind, ""))) {
		return encoded
	}
	digest := ansiblemod.Placeholder(kind, fmt.Sprintf("%x", sha256.Sum256([]byte(text))))
	return new(base64.StdEncoding.EncodeToString([]byte(digest)))
}
