package ec2x

import (
	"fmt"
	"time"
)

// The modules of Ansible 2.x that used boto 2 returned values as EC2 sent them, and null for the rest.

// EnumText returns nil for a value that EC2 did not send.
func EnumText[T ~string](value T) *string {
	if value == "" {
		return nil
	}
	return new(string(value))
}

// Text writes a number or a boolean as EC2 does.
func Text[T int32 | bool](value *T) *string {
	if value == nil {
		return nil
	}
	return new(fmt.Sprint(*value))
}

// WireTime writes a time as EC2 does: 2017-12-01T21:39:00.000Z.
func WireTime(t *time.Time) *string {
	if t == nil {
		return nil
	}
	return new(t.UTC().Format("2006-01-02T15:04:05.000Z"))
}
