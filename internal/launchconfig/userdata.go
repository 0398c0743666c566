package launchconfig

import (
	"context"
	"encoding/base64"
	"fmt"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// MaxUserData is EC2's limit in bytes, before encoding.
const MaxUserData = 16 << 10

// CheckUserDataSize refuses what EC2 would refuse, in an error that does not quote the data as EC2's does.
func CheckUserDataSize(size int64) error {
	if size > MaxUserData {
		return fmt.Errorf("the user data is %d bytes, and AWS allows %d; compress it with gzip, or have it fetch the rest", size, MaxUserData)
	}
	return nil
}

// ConcealUserData keeps base64 user data out of the task's output, in either form.
func ConcealUserData(ctx context.Context, encoded *string) {
	if encoded != nil {
		decoded, _ := base64.StdEncoding.DecodeString(*encoded)
		ansiblemod.Conceal(ctx, *encoded, string(decoded))
	}
}

// MaskUserData returns what a result shows in place of user data.
func MaskUserData(encoded *string) *string {
	if encoded == nil || *encoded == "" {
		return encoded
	}
	return new(ansiblemod.Masked)
}
