package awstest

import (
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// This file follows "AWS query protocol" in the Smithy specification.

// node is a request's parameter, or a part of one: Tags.member.1.Key=a is four nested nodes.
type node struct {
	text     string
	children map[string]*node
}

func nest(form url.Values) *node {
	root := &node{children: map[string]*node{}}
	for key := range form {
		n := root
		for part := range strings.SplitSeq(key, ".") {
			if n.children[part] == nil {
				n.children[part] = &node{children: map[string]*node{}}
			}
			n = n.children[part]
		}
		n.text = form.Get(key)
	}
	return root
}

// numbered returns the nodes name.1, name.2 and so on.
func (n *node) numbered(name string) []*node {
	list := n.children[name]
	if list == nil {
		return nil
	}
	var items []*node
	for i := 1; list.children[strconv.Itoa(i)] != nil; i++ {
		items = append(items, list.children[strconv.Itoa(i)])
	}
	return items
}

// decode fills v from a node. Without a node, v stays as it is.
func decode(n *node, v reflect.Value) error {
	if n == nil {
		return nil
	}
	switch target := v.Addr().Interface().(type) {
	case *time.Time:
		return target.UnmarshalText([]byte(n.text))
	case *[]byte:
		data, err := base64.StdEncoding.DecodeString(n.text)
		*target = data
		return err
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return decode(n, v.Elem())
	case reflect.Struct:
		return decodeStruct(n, v)
	case reflect.Slice:
		return decodeList(n, v)
	case reflect.Map:
		return decodeMap(n, v)
	case reflect.String:
		v.SetString(n.text)
		return nil
	default: // a number or a boolean
		_, err := fmt.Sscan(n.text, v.Addr().Interface())
		return err
	}
}

func decodeStruct(n *node, v reflect.Value) error {
	for field, value := range v.Fields() {
		if !field.IsExported() {
			continue
		}
		if err := decode(n.children[field.Name], value); err != nil {
			return fmt.Errorf("%s: %w", field.Name, err)
		}
	}
	return nil
}

// decodeList makes an empty list, not nil, from a bare "Name=".
func decodeList(n *node, v reflect.Value) error {
	members := n.numbered("member")
	v.Set(reflect.MakeSlice(v.Type(), len(members), len(members)))
	for i, member := range members {
		if err := decode(member, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(n *node, v reflect.Value) error {
	v.Set(reflect.MakeMap(v.Type()))
	for _, entry := range n.numbered("entry") {
		key := reflect.New(v.Type().Key()).Elem()
		if err := decode(entry.children["key"], key); err != nil {
			return err
		}
		value := reflect.New(v.Type().Elem()).Elem()
		if err := decode(entry.children["value"], value); err != nil {
			return err
		}
		v.SetMapIndex(key, value)
	}
	return nil
}

// encode writes v as an XML element.
func encode(w io.Writer, name string, v reflect.Value) {
	fmt.Fprintf(w, "<%s>", name)
	switch value := reflect.Indirect(v).Interface().(type) {
	case time.Time:
		fmt.Fprint(w, value.UTC().Format("2006-01-02T15:04:05.000Z"))
	case []byte:
		fmt.Fprint(w, base64.StdEncoding.EncodeToString(value))
	default:
		encodeContent(w, reflect.Indirect(v))
	}
	fmt.Fprintf(w, "</%s>", name)
}

func encodeContent(w io.Writer, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Name != "ResultMetadata" && isSent(value) {
				encode(w, field.Name, value)
			}
		}
	case reflect.Slice:
		for _, member := range v.Seq2() {
			encode(w, "member", member)
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			fmt.Fprint(w, "<entry>")
			encode(w, "key", key)
			encode(w, "value", value)
			fmt.Fprint(w, "</entry>")
		}
	default:
		_ = xml.EscapeText(w, fmt.Append(nil, v.Interface()))
	}
}

// isSent leaves out nil and an enumeration that is not set. AWS sends a list even when it is empty.
func isSent(field reflect.Value) bool {
	switch field.Kind() {
	case reflect.Pointer, reflect.Map, reflect.String, reflect.Interface:
		return !field.IsZero()
	default:
		return true
	}
}
