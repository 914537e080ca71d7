// Reports a value of any type, in the forms that `Observation` describes.
#include <cstring>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "values.h"

namespace runner_ {
template <class T> void put(const T &value);

template <class T> void opaque() {
    std::string_view name = __PRETTY_FUNCTION__;
    name = name.substr(name.find("T = ") + 4);
    runner_raw("{\"opaque\":"), runner_text(name.data(), name.size() - 1), runner_raw("}");
}

template <class T> void items(const T &range) {
    const char *comma = "";
    runner_raw("[");
    for (const auto &item : range) runner_raw(comma), put(item), comma = ",";
    runner_raw("]");
}

template <class T> void put(const T &value) {
    using Item = std::remove_cv_t<std::remove_extent_t<T>>;
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::vector<bool>::reference>) {
        runner_raw(value ? "true" : "false");
    } else if constexpr (std::is_same_v<T, char>) {
        runner_text(&value, 1);
    } else if constexpr (std::is_floating_point_v<T>) {
        runner_real(value, std::is_same_v<T, float>);
    } else if constexpr (std::is_enum_v<T>) {
        runner_signed((long long)value);
    } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
        std::is_signed_v<T> ? runner_signed(value) : runner_unsigned(value);
    } else if constexpr (std::is_null_pointer_v<T> || std::is_same_v<T, std::nullopt_t>) {
        runner_raw("null");
    } else if constexpr (std::is_same_v<Item, char>) {
        runner_text(value, strnlen(value, sizeof value));
    } else if constexpr (std::is_same_v<T, char *> || std::is_same_v<T, const char *>) {
        value ? runner_text(value, strlen(value)) : runner_raw("null");
    } else if constexpr (std::is_pointer_v<T>) {
        value ? opaque<T>() : runner_raw("null");
    } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>) {
        runner_text(value.data(), value.size());
    } else if constexpr (requires { value.lexically_normal(); }) {  // each part of a path is a path
        runner_raw("{\"path\":"), put(value.string()), runner_raw("}");
    } else if constexpr (requires { typename T::key_type; value.begin(); }) {
        runner_raw(requires { typename T::mapped_type; } ? "{\"map\":" : "{\"set\":");
        items(value), runner_raw("}");
    } else if constexpr (requires { std::begin(value) != std::end(value); }) {
        items(value);
    } else if constexpr (requires { value.has_value(); *value; } ||
                         requires { typename T::element_type; *value; }) {
        value ? put(*value) : runner_raw("null");
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
        const char *comma = "";
        runner_raw("[");
        std::apply([&](const auto &...item) { ((runner_raw(comma), put(item), comma = ","), ...); }, value);
        runner_raw("]");
    } else if constexpr (requires { std::variant_size<T>::value; }) {
        std::visit([](const auto &held) { put(held); }, value);
    } else if constexpr (requires { typename T::container_type; typename T::value_compare; }) {
        std::vector<typename T::value_type> in_order;
        for (T rest = value; !rest.empty(); rest.pop()) in_order.push_back(rest.top());
        items(in_order);
    } else if constexpr (requires { typename T::container_type; value.size(); }) {
        struct Opened : T { using T::c; };
        items(value.*&Opened::c);
    } else {
        opaque<T>();
    }
}

// An argument that is a pointer may be unset, or freed by now.
template <class T> void note(const char *key, const T &value) {
    runner_begin(key);
    if constexpr (std::is_pointer_v<T>) runner_raw("null");
    else put(value);
    runner_end();
}

// After an expression that is void, the comma is the built-in one.
struct Result {
    bool reported = false;
    void end() {
        if (!reported) runner_done(), note("value", nullptr);
    }
};

template <class T> Result operator,(const T &value, Result) {
    runner_done(), runner_begin("value"), put(value), runner_end();
    return {true};
}
}  // namespace runner_
