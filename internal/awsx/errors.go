package awsx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Error is a call that failed for good, with what playbooks read about it.
type Error struct {
	action   string // such as "ec2:DescribeVpcs"
	cause    error
	attempts int
	// These say that an attempt of a write may have taken effect unseen: one before the last, or the last.
	earlierUncertain, lastUncertain bool
	// expiredForGood says that the credentials have expired, and that we cannot renew them.
	expiredForGood bool
}

func (e *Error) Unwrap() error { return e.cause }

// Uncertain reports whether the call was a write that may have taken effect.
func (e *Error) Uncertain() bool { return e.earlierUncertain || e.lastUncertain }

// connectionError is the SDK's error for a request that it could not send.
type connectionError interface {
	error
	ConnectionError() bool
}

func (e *Error) Error() string {
	if failure, ok := errors.AsType[*credentialsError](e.cause); ok {
		return failure.Error()
	}
	text := e.cause.Error()
	if code := Code(e.cause); code != "" {
		text = fmt.Sprintf("an error occurred (%s): %s", code, strings.TrimSuffix(Message(e.cause), "."))
		if reply, ok := errors.AsType[*awshttp.ResponseError](e.cause); ok {
			text += fmt.Sprintf(" (HTTP %d, request id %s)", reply.HTTPStatusCode(), reply.ServiceRequestID())
		}
	} else if unsent, ok := errors.AsType[connectionError](e.cause); ok {
		text = unsent.Error()
	}
	if e.attempts > 1 {
		text += fmt.Sprintf(", after %d attempts", e.attempts)
	}
	if fix := e.fix(); fix != "" {
		text += ". " + fix
	}
	return text
}

// fix says what the user can do about the failure, if we know.
func (e *Error) fix() string {
	switch kind := classify(e.cause); {
	case IsDenied(e.cause):
		return "The caller needs the IAM permission " + e.action
	case isExpired(e.cause):
		return "Renew the credentials, and check this host's clock"
	case isInvalid(e.cause):
		return "Check the access key, secret key and session token, and that the account may use this region"
	case kind == throttled:
		return "Run fewer forks, or raise aws_config.retries.max_attempts"
	case kind == timedOut:
		return "Check endpoint_url and any proxy, or raise aws_config.read_timeout"
	case kind == untrusted:
		return "If the server is the right one, name its certificate authority in aws_ca_bundle"
	case kind == unreachable, Code(e.cause) == "UnknownError":
		return "Check region, endpoint_url and any proxy"
	}
	return ""
}

// ResultFields gives the keys that the Python modules add to a failure.
func (e *Error) ResultFields() map[string]any {
	fields := map[string]any{}
	if code := Code(e.cause); code != "" {
		fields["error"] = map[string]string{"code": code, "message": Message(e.cause)}
	}
	if reply, ok := errors.AsType[*awshttp.ResponseError](e.cause); ok && reply.HTTPStatusCode() != 0 {
		fields["response_metadata"] = responseMetadata(reply.ServiceRequestID(), reply.Response, e.attempts)
	}
	return fields
}

// Code returns AWS's error code, or "" when AWS did not answer.
func Code(err error) string {
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		return answer.ErrorCode()
	}
	return ""
}

// Message returns AWS's error message, or "" when AWS did not answer.
func Message(err error) string {
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		return answer.ErrorMessage()
	}
	return ""
}

// IsCode reports whether AWS answered with one of the codes.
func IsCode(err error, codes ...string) bool {
	if errors.Is(err, UnmadeError{}) {
		return slices.ContainsFunc(codes, func(code string) bool { return strings.Contains(code, "NotFound") || code == "NoSuchEntity" })
	}
	return slices.Contains(codes, Code(err))
}

// IsValidation reports whether err is a ValidationError whose message has one
// of the phrases, in any case. Auto Scaling has no finer codes.
func IsValidation(err error, phrases ...string) bool {
	if errors.Is(err, UnmadeError{}) {
		return slices.Contains(phrases, "not found")
	}
	return IsCode(err, "ValidationError") && slices.ContainsFunc(phrases, func(phrase string) bool {
		return strings.Contains(strings.ToLower(Message(err)), strings.ToLower(phrase))
	})
}

// IsProfileUnseen reports whether Auto Scaling refused an instance profile that EC2
// may not see yet. A mistyped name gives the same error; see [ProfileLag].
func IsProfileUnseen(err error) bool {
	return IsValidation(err, "Invalid IAM Instance Profile", "Invalid IamInstanceProfile")
}

// IsDenied reports whether the call itself was refused for lack of permission.
func IsDenied(err error) bool {
	_, noCredentials := errors.AsType[*credentialsError](err)
	return !noCredentials && IsCode(err, "AccessDenied", "AccessDeniedException", "UnauthorizedOperation")
}

// isExpired reports whether AWS found the session token out of date. EC2 says RequestExpired.
func isExpired(err error) bool {
	return IsCode(err, "ExpiredToken", "ExpiredTokenException", "RequestExpired")
}

func isInvalid(err error) bool {
	return IsCode(err, "InvalidClientTokenId", "InvalidToken", "AuthFailure", "SignatureDoesNotMatch", "UnrecognizedClientException")
}

// Ignore returns nil for an error with one of the codes, such as "not found" from a delete.
func Ignore(err error, codes ...string) error {
	if IsCode(err, codes...) {
		return nil
	}
	return err
}

// IgnoreAfterLostReply is [Ignore] for a write that was retried after a lost reply.
// "Already exists" then says that the first attempt succeeded. On a first attempt, it
// says that someone else was quicker, and stays an error.
func IgnoreAfterLostReply(err error, codes ...string) error {
	if failure, ok := errors.AsType[*Error](err); ok && failure.earlierUncertain {
		return Ignore(err, codes...)
	}
	return err
}

// PlanAgainOn is for a step's write that another run may have made first. An
// error with one of the codes, such as "already exists", has the module plan
// again from what is there now. It includes [IgnoreAfterLostReply].
func PlanAgainOn(err error, codes ...string) error {
	err = IgnoreAfterLostReply(err, codes...)
	if IsCode(err, codes...) {
		return ansiblemod.PlanAgain(err)
	}
	return err
}

// IsUncertain reports whether err is from a write that may have taken effect.
func IsUncertain(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Uncertain()
}
