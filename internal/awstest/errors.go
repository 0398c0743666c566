package awstest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"syscall"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Errors for hooks and outages to return.
var (
	// Denied is AWS's answer to a call that the caller has no permission for.
	Denied = Refusal("AccessDenied", "not authorized")
	// Throttled is AWS's answer to too many calls.
	Throttled = Refusal("Throttling", "Rate exceeded")
	// Unreachable is what the SDK reports when it cannot connect.
	Unreachable = networkError("dial", "connect", syscall.ECONNREFUSED)
	// LostReply is what the SDK reports when the connection breaks after the request was sent.
	LostReply = networkError("read", "read", syscall.ECONNRESET)
)

// Refusal is an answer of AWS's with the given code.
func Refusal(code, format string, args ...any) error {
	return &smithy.GenericAPIError{Code: code, Message: fmt.Sprintf(format, args...), Fault: smithy.FaultClient}
}

func networkError(step, systemCall string, cause error) error {
	network := &net.OpError{Op: step, Net: "tcp", Err: os.NewSyscallError(systemCall, cause)}
	return &smithyhttp.RequestSendError{Err: &url.Error{Op: "Post", URL: "http://127.0.0.1/", Err: network}}
}
