package runner

import (
	"fmt"
	"go/token"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	"unsafe"
)

const deepest = 1000

var address = regexp.MustCompile(`0x[0-9a-f]{8,}`)
var changedArguments any
var calls = map[string]func() []any{}
var callStarted float64

func Add(key string, call func() []any) bool {
	calls[key] = call
	return true
}

// Ready marks the end of a call's set-up.
func Ready() { callStarted = cpuSeconds() }

func Values(values ...any) []any { return values }

// Spy gives a function like this one, which notes the arguments if the call changed them.
func Spy[F any](function F) F {
	real := reflect.ValueOf(function)
	return reflect.MakeFunc(real.Type(), func(given []reflect.Value) (results []reflect.Value) {
		before := neutralList(given)
		if real.Type().IsVariadic() {
			results = real.CallSlice(given)
		} else {
			results = real.Call(given)
		}
		if after := neutralList(given); !reflect.DeepEqual(before, after) {
			changedArguments = after
		}
		// A nil error would otherwise look like any other nil.
		last := len(results) - 1
		endsInError = last >= 0 && real.Type().Out(last) == reflect.TypeFor[error]()
		return results
	}).Interface().(F)
}

var endsInError bool

func observe(call func() []any) (result object) {
	if call == nil {
		return object{"status": "not_run"}
	}
	defer func() {
		if cause := recover(); cause != nil {
			result = object{"status": "raised", "raised": "panic", "shown": fmt.Sprint(cause)}
		}
	}()
	changedArguments, endsInError = nil, false
	values := call()
	if last := len(values) - 1; last >= 0 {
		if err, failed := values[last].(error); failed {
			return object{"status": "raised", "raised": "error", "shown": err.Error()}
		} else if endsInError {
			values = values[:last]
		}
	}
	var value any
	var shown []string
	for _, one := range values {
		shown = append(shown, show(one))
	}
	if len(values) == 1 {
		value = values[0]
	} else if len(values) > 1 {
		value = values
	}
	form := neutral(reflect.ValueOf(value), nil)
	return object{"status": "returned", "value": form, "shown": strings.Join(shown, ", "), "arguments": changedArguments}
}

func show(value any) string {
	return strings.ReplaceAll(address.ReplaceAllString(fmt.Sprintf("%#v", value), "0x.."), "solution.", "")
}

func neutralList(values []reflect.Value) []any {
	forms := []any{}
	for _, value := range values {
		forms = append(forms, neutral(value, nil))
	}
	return forms
}

// path holds the pointers that this value is behind.
func neutral(value reflect.Value, path []uintptr) any {
	switch kind := value.Kind(); {
	case kind == reflect.Invalid:
		return nil
	case kind == reflect.Bool:
		return value.Bool()
	case kind == reflect.String:
		return value.String()
	case value.CanInt():
		return value.Int()
	case value.CanUint():
		return value.Uint()
	case value.CanFloat():
		if number := value.Float(); math.IsNaN(number) || math.IsInf(number, 0) {
			return object{"float": strings.TrimPrefix(strings.ToLower(fmt.Sprint(number)), "+")}
		}
		return value.Float()
	case kind == reflect.Interface:
		return neutral(value.Elem(), path)
	case kind == reflect.Pointer:
		if at := slices.Index(path, value.Pointer()); at >= 0 {
			return object{"object": fmt.Sprint("cycle of ", len(path)-at)}
		} else if len(path) > deepest {
			return object{"opaque": "too deep"}
		}
		return neutral(value.Elem(), append(path, value.Pointer()))
	case kind == reflect.Slice || kind == reflect.Array:
		items := make([]any, value.Len())
		for index := range items {
			items[index] = neutral(value.Index(index), path)
		}
		return items
	case kind == reflect.Map:
		pairs := [][]any{}
		for entry := value.MapRange(); entry.Next(); {
			pairs = append(pairs, []any{neutral(entry.Key(), path), neutral(entry.Value(), path)})
		}
		// Go gives a map's entries in a new order each time.
		slices.SortFunc(pairs, func(a, b []any) int { return strings.Compare(fmt.Sprint(a[0]), fmt.Sprint(b[0])) })
		return object{"map": pairs}
	case value.Type() == reflect.TypeFor[time.Time]():
		return object{"datetime": instant(value).UTC().Format(time.RFC3339Nano)}
	case kind == reflect.Struct && sealed(value.Type()):
		if value.CanAddr() {
			value = value.Addr()
		}
		if value.CanInterface() {
			switch own := value.Interface().(type) {
			case fmt.Stringer, error:
				return object{"object": fmt.Sprint(own)}
			}
		}
		value = reflect.Indirect(value)
	case kind == reflect.Struct:
		fields := object{}
		for index := range value.NumField() {
			fields[value.Type().Field(index).Name] = neutral(value.Field(index), path)
		}
		return object{"object": fields}
	case value.CanComplex():
		parts := []float64{real(value.Complex()), imag(value.Complex())}
		return object{"complex": neutral(reflect.ValueOf(parts), nil)}
	}
	return object{"opaque": strings.ReplaceAll(value.Type().String(), "solution.", "")}
}

// An exported type that exports no field. The fields of other types are as public as the type itself.
func sealed(kind reflect.Type) bool {
	for index := range kind.NumField() {
		if kind.Field(index).IsExported() {
			return false
		}
	}
	return kind.NumField() > 0 && token.IsExported(kind.Name())
}

// reflect does not hand over a value from an unexported field, only its numbers.
func instant(value reflect.Value) time.Time {
	parts := struct {
		wall uint64
		ext  int64
		zone *time.Location
	}{value.Field(0).Uint(), value.Field(1).Int(), nil}
	return *(*time.Time)(unsafe.Pointer(&parts))
}
