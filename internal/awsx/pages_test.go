package awsx

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestRunAllCancelsNothingAndReturnsTheFirstErrorInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		errSlow := errors.New("slow")
		slow := func(ctx context.Context) error {
			time.Sleep(time.Second)
			if ctx.Err() != nil {
				t.Error("the slow look-up was cancelled")
			}
			return errSlow
		}
		quick := func(context.Context) error { return errors.New("quick") }
		if err := RunAll(t.Context(), slow, quick); !errors.Is(err, errSlow) {
			t.Errorf("got %v, want %v", err, errSlow)
		}
	})
}
