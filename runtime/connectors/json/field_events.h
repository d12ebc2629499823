#pragma once

#include <QByteArray>

#include <rapidjson/reader.h>

#include <string_view>

namespace millrace::json {

inline constexpr int deepestNesting = 1000;

/// Tells `Listener` of the fields of one object, and not of what is nested in them: `onKey`, and unless its value is
/// null, `onLogical`, `onNumber`, `onText` or `onNested`. The functions with capitals are RapidJSON's events.
template <typename Listener>
class FieldEvents : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Listener> {
public:
    using Size = rapidjson::SizeType;

    /// Moves `position` past the object. False if there is no valid one.
    bool parseObject(const QByteArray& text, qsizetype& position) {
        constexpr unsigned flags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseStopWhenDoneFlag;
        rapidjson::StringStream stream(text.constData() + position);
        const bool parsed = stream.Peek() == '{' && !reader_.template Parse<flags>(stream, listener()).IsError();
        position += qsizetype(stream.Tell());
        return parsed;
    }

    bool Bool(bool value) {
        return tell([&] { listener().onLogical(value); });
    }
    bool RawNumber(const char* digits, Size size, bool /*copy*/) {
        return tell([&] { listener().onNumber({digits, size}); });
    }
    bool String(const char* bytes, Size size, bool /*copy*/) {
        return tell([&] { listener().onText({bytes, size}); });
    }
    bool Key(const char* bytes, Size size, bool /*copy*/) {
        return tell([&] { listener().onKey({bytes, size}); });
    }
    bool StartObject() {
        return tell([&] { listener().onNested(); }) && ++depth_ < deepestNesting / 2;
    }
    bool EndObject(Size /*count*/) { return --depth_ >= 0; }
    bool StartArray() { return StartObject(); }
    bool EndArray(Size count) { return EndObject(count); }

private:
    Listener& listener() { return static_cast<Listener&>(*this); }

    template <typename Event>
    bool tell(Event event) {
        if (depth_ == 1) {
            event();
        }
        return true;
    }

    rapidjson::Reader reader_;
    int depth_ = 0;
};

} // namespace millrace::json
