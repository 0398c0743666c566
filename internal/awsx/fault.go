package awsx

import (
	"crypto/tls"
	"errors"
	"net"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
)

// fault is the kind of one attempt's failure.
type fault int

const (
	refused     fault = iota // a final answer
	untrusted                // a certificate that we do not accept
	throttled                // not done; try again
	unreachable              // AWS never saw it
	timedOut                 // no answer in time
	broken                   // a server error, or a reply that was cut off
)

func classify(err error) fault {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return untrusted
	}
	_, isThrottle := retry.DefaultThrottleErrorCodes[Code(err)]
	if isThrottle || IsCode(err, "DependencyThrottle", "ConcurrentModification", "ResourceContention") {
		return throttled
	}
	if failedToConnect(err) || errors.Is(err, errForeignReply) {
		return unreachable
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return timedOut
	}
	if Code(err) == "" && isMisdirected(err.Error()) {
		return unreachable
	}
	// The SDK would retry these. But AWS has answered, and only new credentials can help.
	if isExpired(err) || IsCode(err, "InvalidToken") {
		return refused
	}
	if errors.Is(err, errCutOff) || retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool() {
		return broken
	}
	return refused
}

func failedToConnect(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect")
}

// isMisdirected knows by their text two errors that net/http has no types for: https to a plain HTTP port, and a proxy that refuses.
func isMisdirected(text string) bool {
	return strings.Contains(text, "HTTP response to HTTPS") || strings.Contains(text, "Forbidden") || strings.Contains(text, "Proxy Authentication")
}

// temporary reports whether a later attempt may fare better.
func (f fault) temporary() bool { return f != refused && f != untrusted }
