#include "runtime/languages/m/formats/formats.h"
#include "runtime/query/evaluator/arguments.h"
#include "runtime/values/binary.h"
#include "runtime/values/context/context.h"
#include "runtime/values/list.h"
#include "runtime/values/operators/comparison.h"
#include "runtime/values/text/code_pages.h"
#include "runtime/values/type.h"

#include <QScopedValueRollback>

namespace millrace::m {
namespace {

/// How far a format has read, and the settings of the formats around it.
struct Input {
    QIODevice& device;
    qint64 end;
    bool bigEndian = true;

    qint64 left() const { return end - device.pos(); }

    void require(qint64 count) const {
        if (count > left()) {
            throw dataFormatError(QString("The binary format needs %1 bytes at offset %2, but only %3 are left.")
                                      .arg(count)
                                      .arg(device.pos())
                                      .arg(left()));
        }
    }

    QByteArray take(qint64 count) {
        require(count);
        QByteArray bytes = device.read(count);
        if (bytes.size() < count) {
            throw Error("DataSource.Error", "The file became shorter while it was being read.");
        }
        return bytes;
    }

    template <typename T>
    T number() {
        QByteArray bytes = take(sizeof(T));
        if (bigEndian != (std::endian::native == std::endian::big)) {
            std::ranges::reverse(bytes);
        }
        T value;
        std::memcpy(&value, bytes.constData(), sizeof(T));
        return value;
    }
};

using Reader = std::function<Value(Input&)>;

Value readFromStart(const Reader& reader, const Value& binary) {
    const std::unique_ptr<QIODevice> device = binary.binary().open();
    Input input{*device, device->size()};
    return reader(input);
}

/// A function of a binary that other formats can also run in the middle of one.
class Format final : public Function {
public:
    explicit Format(Reader reader) : reader_(std::move(reader)) {}

    const Signature& signature() const override {
        static const Signature shared{{{"binary", {Kind::Binary, false}}}, {}};
        return shared;
    }

    Value read(Input& input) const {
        checkStack();
        return reader_(input);
    }

private:
    Value call(Arguments arguments) const override { return readFromStart(reader_, arguments[0]); }

    Reader reader_;
};

Value makeFormat(Reader reader) {
    return make<Format>(std::move(reader));
}

Value wholeNumber(std::uint64_t value) {
    return std::in_range<std::int64_t>(value) ? Value(value) : Value(Number::decimal(value, 0));
}

template <typename T>
Value readNumber(Input& input) {
    return input.number<T>();
}

/// Seven bits a byte, the lowest first. A byte's top bit says that another follows.
std::uint64_t readVariableLength(Input& input) {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
        const std::uint64_t byte = input.number<std::uint8_t>();
        if (shift == 63 && byte > 1) {
            throw dataFormatError("The 7-bit encoded number does not fit in 64 bits.");
        }
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
}

/// 96 bits of digits, and above them a word with the scale in its third byte and the sign in its top bit.
Value readDecimal(Input& input) {
    const auto bits = input.number<Int128>();
    const auto flags = std::uint32_t(bits >> 96);
    const int scale = int(flags >> 16) & 0xFF;
    if ((flags & 0x7F00FFFF) != 0 || scale > 28) {
        throw dataFormatError("The bytes are not a valid decimal number.");
    }
    const Int128 digits = bits & ((Int128(1) << 96) - 1);
    return Number::decimal(bits < 0 ? -digits : digits, scale);
}

/// A format that the library has ready made.
struct Primitive {
    QString name;
    const char* description;
    Value (*read)(Input&);
};

const std::vector<Primitive>& primitives() {
    static const std::vector<Primitive> all = {
        {"BinaryFormat.Byte", "Reads one byte, as a number from 0 to 255.", readNumber<std::uint8_t>},
        {"BinaryFormat.SignedInteger16", "Reads two bytes as a signed whole number.", readNumber<std::int16_t>},
        {"BinaryFormat.SignedInteger32", "Reads four bytes as a signed whole number.", readNumber<std::int32_t>},
        {"BinaryFormat.SignedInteger64", "Reads eight bytes as a signed whole number.", readNumber<std::int64_t>},
        {"BinaryFormat.UnsignedInteger16", "Reads two bytes as an unsigned whole number.", readNumber<std::uint16_t>},
        {"BinaryFormat.UnsignedInteger32", "Reads four bytes as an unsigned whole number.", readNumber<std::uint32_t>},
        {"BinaryFormat.UnsignedInteger64", "Reads eight bytes as an unsigned whole number.",
         [](Input& input) { return wholeNumber(input.number<std::uint64_t>()); }},
        {"BinaryFormat.7BitEncodedSignedInteger", "Reads a two's complement number stored seven bits to a byte.",
         [](Input& input) { return Value(std::int64_t(readVariableLength(input))); }},
        {"BinaryFormat.7BitEncodedUnsignedInteger", "Reads an unsigned number stored seven bits to a byte.",
         [](Input& input) { return wholeNumber(readVariableLength(input)); }},
        {"BinaryFormat.Single", "Reads four bytes as a floating-point number.",
         [](Input& input) { return Value(double(input.number<float>())); }},
        {"BinaryFormat.Double", "Reads eight bytes as a floating-point number.", readNumber<double>},
        {"BinaryFormat.Decimal", "Reads sixteen bytes as .NET stores a decimal.", readDecimal},
        {"BinaryFormat.Null", "Reads nothing, and gives null.", [](Input&) { return Value(); }},
    };
    return all;
}

/// Empty for a value that is not a binary format.
Reader findReader(const Value& value) {
    const Function* function = value.is(Kind::Function) ? &value.function() : nullptr;
    if (const auto* format = dynamic_cast<const Format*>(function)) {
        return [kept = Ref<const Format>(format)](Input& input) { return kept->read(input); };
    }
    if (const auto* builtin = dynamic_cast<const Builtin*>(function)) {
        const auto found = std::ranges::find(primitives(), builtin->name(), &Primitive::name);
        if (found != primitives().end()) {
            return found->read;
        }
    }
    return {};
}

Reader readerOf(const Value& value) {
    Reader reader = findReader(value);
    if (!reader) {
        throw expressionError("The value is not a binary format. Make one with the BinaryFormat functions.", value);
    }
    return reader;
}

using Length = std::function<std::int64_t(Input&)>;

/// From a number, or from the format of a number that comes first in the data.
Length lengthOf(const Value& length) {
    if (length.is(Kind::Function)) {
        return [read = readerOf(length)](Input& input) { return countOf(read(input)); };
    }
    return [count = countOf(length)](Input&) { return count; };
}

Value binaryFormat(Arguments given) {
    const Length length = given[0].isNull() ? Length(&Input::left) : lengthOf(given[0]);
    return makeFormat([length](Input& input) { return makeBinary(input.take(length(input))); });
}

Value textFormat(Arguments given) {
    return makeFormat([length = lengthOf(given[0]), codePage = codePageOf(given[1])](Input& input) {
        return text::decode(input.take(length(input)), codePage);
    });
}

Value byteOrderFormat(Arguments given) {
    return makeFormat([read = readerOf(given[0]), big = choiceOf(given[1], "ByteOrder", 1) == 1](Input& input) {
        const QScopedValueRollback order(input.bigEndian, big);
        return read(input);
    });
}

Value lengthFormat(Arguments given) {
    return makeFormat([read = readerOf(given[0]), length = lengthOf(given[1])](Input& input) {
        const std::int64_t count = length(input);
        const QScopedValueRollback limit(input.end, input.device.pos() + std::min<qint64>(count, input.left()));
        Value value = read(input);
        input.device.seek(input.end);
        return value;
    });
}

Value transformFormat(Arguments given) {
    return makeFormat(
        [read = readerOf(given[0]), transform = given[1]](Input& input) { return transform.function()(read(input)); });
}

// The type is only a hint that the result may be streamed. Well-known queries give a wrong one, and still work.
Value choiceFormat(Arguments given) {
    const Kind hint = given[2].isNull() ? Kind::Any : given[2].type().kind;
    if (hint != Kind::Any && hint != Kind::List && hint != Kind::Binary) {
        throw expressionError("The type of a choice must be any, list or binary.", given[2]);
    }
    return makeFormat([read = readerOf(given[0]), choose = given[1], combine = given[3]](Input& input) {
        const Value first = read(input);
        const Value second = readerOf(choose.function()(first))(input);
        return combine.isNull() ? second : combine.function()(first, second);
    });
}

Value recordFormat(Arguments given) {
    std::vector<Reader> readers;
    for (const Lazy& field : given[0].record().fields()) {
        const Reader reader = findReader(field.get());
        readers.push_back(reader ? reader : [value = field.get()](Input&) { return value; });
    }
    return makeFormat([readers, names = given[0].record().names()](Input& input) -> Value {
        std::vector<Lazy> fields;
        fields.reserve(readers.size());
        for (const Reader& read : readers) {
            fields.emplace_back(read(input));
        }
        return make<Record>(names, std::move(fields));
    });
}

/// Stops a loop that would fill memory without ever reaching the end of the data.
class Progress {
public:
    explicit Progress(const Input& input) : input_(input), left_(input.left()) {}

    void check() {
        constexpr int mostEmptyItems = 1'000'000;
        checkCancelled();
        if (std::exchange(left_, input_.left()) == input_.left() && ++emptyItems_ > mostEmptyItems) {
            throw dataFormatError("The binary format repeats more than a million items that take up no bytes.");
        }
    }

private:
    const Input& input_;
    qint64 left_;
    int emptyItems_ = 0;
};

Value listFormat(Arguments given) {
    const Value condition = given[1].is(Kind::Function) && !findReader(given[1]) ? given[1] : Value();
    const Length length = given[1].isNull() || !condition.isNull() ? Length() : lengthOf(given[1]);
    return makeFormat([read = readerOf(given[0]), condition, length](Input& input) {
        const std::int64_t count = length ? length(input) : 0;
        std::vector<Lazy> items;
        for (Progress progress(input); length ? std::ssize(items) < count : input.left() > 0; progress.check()) {
            const Lazy& item = items.emplace_back(read(input));
            if (!condition.isNull() && !condition.function()(item.get()).logical()) {
                break;
            }
        }
        return makeList(std::move(items));
    });
}

enum class Occurrence : std::uint8_t { Optional, Required, Repeating };

/// One of the keyed items that BinaryFormat.Group expects.
struct GroupItem {
    Value key;
    Reader read;
    Occurrence occurrence;
    Value fallback;
    Value transform;

    static GroupItem from(const Value& definition) {
        std::vector<Value> parts = definition.list().values();
        if (parts.size() < 3 || parts.size() > 5) {
            throw expressionError("An item of a group must be a list of 3 to 5 values.", definition);
        }
        parts.resize(5);
        const auto occurrence = Occurrence(choiceOf(parts[2], "BinaryOccurrence", int(Occurrence::Repeating)));
        return {parts[0], readerOf(parts[1]), occurrence, parts[3], parts[4]};
    }

    Value result(std::vector<Lazy> found) const {
        const bool repeats = occurrence == Occurrence::Repeating;
        if (found.empty() && occurrence == Occurrence::Required) {
            throw dataFormatError("A required item of the group is missing.", key);
        }
        if (found.empty()) {
            return repeats && fallback.isNull() ? makeList(std::move(found)) : fallback;
        }
        const Value value = repeats ? makeList(std::move(found)) : found[0].get();
        return transform.isNull() ? value : transform.function()(value);
    }
};

Value groupFormat(Arguments given) {
    std::vector<GroupItem> items;
    KeyMap<size_t> positions;
    for (const Value& definition : given[1].list().values()) {
        const GroupItem& item = items.emplace_back(GroupItem::from(definition));
        if (!positions.emplace(Key{item.key}, items.size() - 1).second) {
            throw expressionError("Two items of the group have the same key.", item.key);
        }
    }
    return makeFormat(
        [readKey = readerOf(given[0]), items, positions, extra = given[2], last = given[3]](Input& input) {
            std::vector<std::vector<Lazy>> found(items.size());
            for (Progress progress(input); input.left() > 0; progress.check()) {
                const Value key = readKey(input);
                if (!last.isNull() && equal(key, last)) {
                    break;
                }
                const auto known = positions.find({key});
                if (known != positions.end() &&
                    (found[known->second].empty() || items[known->second].occurrence == Occurrence::Repeating)) {
                    found[known->second].emplace_back(items[known->second].read(input));
                } else if (extra.isNull()) {
                    throw dataFormatError("The data has a key that the group does not expect.", key);
                } else {
                    readerOf(extra.function()(key))(input);
                }
            }
            std::vector<Lazy> results;
            results.reserve(items.size());
            for (size_t item = 0; item < items.size(); ++item) {
                results.emplace_back(items[item].result(std::move(found[item])));
            }
            return makeList(std::move(results));
        });
}

} // namespace

void addBinaryFormatFunctions(Library& library) {
    library.addValue("ByteOrder.LittleEndian", "A number's lowest byte comes first.", 0);
    library.addValue("ByteOrder.BigEndian", "A number's highest byte comes first.", 1);
    for (const QString family : {"BinaryOccurrence", "Occurrence"}) {
        library.addValue(family + ".Optional", "At most once in a binary group.", int(Occurrence::Optional));
        library.addValue(family + ".Required", "Exactly once in a binary group.", int(Occurrence::Required));
        library.addValue(family + ".Repeating", "Any number of times in a binary group.", int(Occurrence::Repeating));
    }
    for (const Primitive& primitive : primitives()) {
        library.add(primitive.name + "(binary as binary) as any", primitive.description,
                    [read = primitive.read](Arguments given) { return readFromStart(read, given[0]); });
    }
    library.add("BinaryFormat.Binary(optional length as any) as function",
                "A format for a run of bytes, by default all that are left.", binaryFormat);
    library.add("BinaryFormat.ByteOrder(binaryFormat as function, byteOrder as number) as function",
                "Sets the byte order of the numbers in a format, which is otherwise big-endian.", byteOrderFormat);
    library.add("BinaryFormat.Choice(binaryFormat as function, chooseFunction as function, "
                "optional #\"type\" as nullable type, optional combineFunction as nullable function) as function",
                "A format that reads one value, and lets a function pick from it the format of the next.",
                choiceFormat);
    library.add("BinaryFormat.Group(binaryFormat as function, group as list, optional extra as nullable function, "
                "optional lastKey as any) as function",
                "A format for items in any order, each after its key, up to the end or the last key.", groupFormat);
    library.add("BinaryFormat.Length(binaryFormat as function, length as any) as function",
                "Confines a format to a number of bytes, and skips those that it leaves.", lengthFormat);
    library.add("BinaryFormat.List(binaryFormat as function, optional countOrCondition as any) as function",
                "Repeats a format to the end, a number of times, or while a condition holds.", listFormat);
    library.add("BinaryFormat.Record(record as record) as function",
                "A format that reads each field in turn. A field that is no format is kept as it is.", recordFormat);
    library.add("BinaryFormat.Text(length as any, optional encoding as nullable number) as function",
                "A format for text that takes up a number of bytes.", textFormat);
    library.add("BinaryFormat.Transform(binaryFormat as function, function as function) as function",
                "Passes what a format reads through a function.", transformFormat);
}

} // namespace millrace::m
