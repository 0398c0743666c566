package rollout

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

func putTag(ctx context.Context, api *autoscaling.Client, group, key, value string) error {
	if err := asgx.PutTag(ctx, api, group, key, value); err != nil {
		return fmt.Errorf("write the tag %s: %w", key, err)
	}
	return nil
}

func deleteTags(ctx context.Context, api *autoscaling.Client, group string, keys ...string) error {
	if err := asgx.DeleteTags(ctx, api, group, keys...); err != nil {
		return fmt.Errorf("remove the tag %s: %w", keys[0], err)
	}
	return nil
}
