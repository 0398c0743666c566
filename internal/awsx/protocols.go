package awsx

import (
	"bytes"
	"net/http"

	"github.com/aws/smithy-go/encoding/cbor"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// What a whole reply looks like depends on the wire protocol. CloudWatch speaks
// RPC v2 CBOR. The other services speak a query protocol, whose replies are XML.

// Requests and replies in CBOR both carry this header.
const (
	protocolHeader = "Smithy-Protocol"
	cborProtocol   = "rpc-v2-cbor"
)

func asksForCBOR(request any) bool {
	r, isHTTP := request.(*smithyhttp.Request)
	return isHTTP && r.Header.Get(protocolHeader) == cborProtocol
}

// checkCBOR accepts a complete CBOR map. A write with nothing to return may have no body, and is known by its header.
func checkCBOR(header http.Header, body []byte, write bool) error {
	const mapType = 5 // in the top three bits of the first byte
	switch {
	case len(body) == 0 && header.Get(protocolHeader) != cborProtocol:
		return errForeignReply
	case len(body) == 0 && write:
		return nil
	case len(body) == 0:
		return errCutOff
	case body[0]>>5 != mapType:
		return errForeignReply
	}
	if _, err := cbor.Decode(body); err != nil {
		return errCutOff
	}
	return nil
}

// checkXML accepts a complete XML document whose root is named ...Response.
// It looks only at the two ends, since a reply can have megabytes.
func checkXML(body []byte) error {
	body = bytes.TrimSpace(body)
	if bytes.HasPrefix(body, []byte("<?")) {
		_, body, _ = bytes.Cut(body, []byte("?>"))
		body = bytes.TrimSpace(body)
	}
	if len(body) == 0 {
		return errCutOff
	}
	if body[0] != '<' {
		return errForeignReply
	}
	tag, content, closed := bytes.Cut(body[1:], []byte(">"))
	if !closed {
		return errCutOff
	}
	root := tag
	if end := bytes.IndexAny(tag, " \t\r\n/"); end >= 0 {
		root = tag[:end]
	}
	if !bytes.HasSuffix(root, []byte("Response")) {
		return errForeignReply
	}
	selfClosing := len(content) == 0 && bytes.HasSuffix(tag, []byte("/"))
	if selfClosing || bytes.HasSuffix(content, []byte("</"+string(root)+">")) {
		return nil
	}
	return errCutOff
}
