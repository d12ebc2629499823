#include "runtime/connectors/parquet/nested_values.h"

#include "runtime/connectors/json/parser.h"
#include "runtime/values/binary.h"
#include "runtime/values/formats/plain_text.h"
#include "runtime/values/list.h"

#include <charconv>

/// A nested value leaves the engine as JSON, in which each leaf has a form that loses nothing.
namespace millrace {
namespace {

using m::PhysicalType;
using m::Value;

struct Shape {
    enum class Kind : std::uint8_t { Leaf, List, Struct, Map };

    Kind kind = Kind::Leaf;
    ColumnDecoding leaf;
    QStringList names;
    std::vector<Shape> parts;
};

class TypeParser {
public:
    TypeParser(QStringView type, const std::function<ColumnDecoding(const QString&)>& readLeaf,
               const QStringList& trueNames)
        : rest_(type), readLeaf_(readLeaf), trueNames_(trueNames) {}

    Shape parse() {
        m::checkStack();
        Shape shape;
        if (skip(u"STRUCT(")) {
            shape.kind = Shape::Kind::Struct;
        } else if (skip(u"MAP(")) {
            shape.kind = Shape::Kind::Map;
        } else {
            shape.leaf = readLeaf_(leafType());
        }
        for (bool more = shape.kind != Shape::Kind::Leaf; more; more = !skip(u")") && skip(u", ")) {
            if (shape.kind == Shape::Kind::Struct) {
                shape.names << name();
            }
            shape.parts.push_back(parse());
        }
        while (skip(u"[]")) {
            shape = {.kind = Shape::Kind::List, .parts = {shape}};
        }
        return shape;
    }

private:
    bool skip(QStringView start) {
        const bool found = rest_.startsWith(start);
        rest_ = found ? rest_.mid(start.size()) : rest_;
        return found;
    }

    QString take(qsizetype count) { return std::exchange(rest_, rest_.mid(count)).left(count).toString(); }

    QString leafType() {
        qsizetype end = 0;
        for (int depth = 0; end < rest_.size() && (depth > 0 || !QStringView(u",)[").contains(rest_[end])); ++end) {
            depth += int(rest_[end] == '(') - int(rest_[end] == ')');
        }
        return take(end);
    }

    QString name() {
        QString name = rest_.startsWith('"') ? QString() : take(std::max<qsizetype>(rest_.indexOf(' '), 0));
        while (skip(u"\"")) {
            name += take(std::max<qsizetype>(rest_.indexOf('"'), 0));
            skip(u"\"");
            name += rest_.startsWith('"') ? "\"" : "";
        }
        skip(u" ");
        const QString stem = name.section('_', 0, -2);
        return !trueNames_.contains(name) && trueNames_.contains(stem) ? stem : name;
    }

    QStringView rest_;
    const std::function<ColumnDecoding(const QString&)>& readLeaf_;
    const QStringList& trueNames_;
};

QString leafSql(const ColumnDecoding& leaf, const QString& value) {
    // No date/time has negative ticks, so that value alone becomes an error.
    QString read = leaf.tooFar.isEmpty() ? leaf.sql : "CASE WHEN " + leaf.tooFar + " THEN -1 ELSE " + leaf.sql + " END";
    read = "(" + read.replace("%1", value) + ")";
    switch (leaf.proven.physical) {
    case PhysicalType::Double:
    case PhysicalType::Decimal:
        return read + "::VARCHAR";
    case PhysicalType::Date:
        return "(" + read + " - DATE '0001-01-01')";
    case PhysicalType::Binary:
        return "to_base64(" + read + ")";
    default:
        return read;
    }
}

QString sqlOf(const Shape& shape, const QString& value, int depth) {
    const QString item = "part" + QString::number(depth);
    const auto inner = [&](size_t part, const QString& of) { return sqlOf(shape.parts.at(part), of, depth + 1); };
    switch (shape.kind) {
    case Shape::Kind::List:
        return "list_transform(" + value + ", lambda " + item + ": " + inner(0, item) + ")";
    case Shape::Kind::Map: {
        const QString key = item + ".key";
        return "list_transform(map_entries(" + value + "), lambda " + item +
               ": {k: " + (shape.parts.at(0).kind == Shape::Kind::Leaf ? inner(0, key) : key + "::VARCHAR") +
               ", v: " + inner(1, item + ".value") + "})";
    }
    case Shape::Kind::Struct: {
        QStringList members;
        for (size_t i = 0; i < shape.parts.size(); ++i) {
            const QString number = QString::number(i + 1);
            members << "f" + number + ": " + inner(i, "struct_extract_at(" + value + ", " + number + ")");
        }
        return "CASE WHEN " + value + " IS NOT NULL THEN {" + members.join(", ") + "} END";
    }
    default:
        return leafSql(shape.leaf, value);
    }
}

Value leafValue(const Value& json, m::Proven type) {
    switch (type.physical) {
    case PhysicalType::Double: {
        const QByteArray text = json.text().toLatin1();
        double real = 0;
        std::from_chars(text.begin(), text.end(), real);
        return real;
    }
    case PhysicalType::Decimal: {
        const std::string digits = QString(json.text()).remove('.').remove('-').toStdString();
        const m::Int128 size = m::shiftDigits(digits, 0).value();
        return m::Number::decimal(json.text().startsWith('-') ? -size : size, type.scale);
    }
    case PhysicalType::Date:
        return m::DateTime::checked(m::Int128(json.integer()) * m::ticksPerDay).date();
    case PhysicalType::DateTime:
        return m::DateTime::checked(json.integer());
    case PhysicalType::Time:
        return m::Time{json.integer()};
    case PhysicalType::Duration:
        return m::Duration{json.integer()};
    case PhysicalType::Binary:
        return m::makeBinary(QByteArray::fromBase64(json.text().toLatin1()));
    default:
        return json;
    }
}

Value valueOf(const Value& json, const Shape& shape);

/// A value that M cannot hold is an error in its own place only.
m::Lazy partOf(const m::Lazy& json, const Shape& shape) {
    try {
        return valueOf(json.get(), shape);
    } catch (const m::Error& error) {
        return m::Lazy::failed(error);
    }
}

Value valueOf(const Value& json, const Shape& shape) {
    if (json.isNull()) {
        return json;
    }
    if (shape.kind == Shape::Kind::Leaf) {
        const Value value = leafValue(json, shape.leaf.proven);
        return shape.leaf.finish ? shape.leaf.finish(value) : value;
    }
    QStringList names = shape.names;
    std::vector<m::Lazy> parts;
    for (const m::Lazy& part : shape.kind == Shape::Kind::Struct ? json.record().fields() : json.list().items()) {
        if (shape.kind == Shape::Kind::Map) {
            const std::vector<m::Lazy>& entry = part.get().record().fields();
            const Shape& key = shape.parts[0];
            names << m::toPlainText(key.kind == Shape::Kind::Leaf ? valueOf(entry[0].get(), key) : entry[0].get());
            parts.push_back(partOf(entry[1], shape.parts[1]));
        } else {
            parts.push_back(partOf(part, shape.parts[shape.kind == Shape::Kind::List ? 0 : parts.size()]));
        }
    }
    return shape.kind == Shape::Kind::List ? m::makeList(std::move(parts))
                                           : m::make<m::Record>(m::make<m::Names>(names), std::move(parts));
}

} // namespace

ColumnDecoding nestedDecoding(const QString& type, const std::function<ColumnDecoding(const QString&)>& readLeaf,
                              const QStringList& trueNames) {
    const auto shape = std::make_shared<const Shape>(TypeParser(type, readLeaf, trueNames).parse());
    const auto finish = [shape](const Value& text) {
        return valueOf(json::Parser().document(text.text().toUtf8()), *shape);
    };
    return {shape->kind == Shape::Kind::List ? "List" : "Record", PhysicalType::Text,
            "to_json(" + sqlOf(*shape, "%1", 0) + ")::VARCHAR", finish};
}

} // namespace millrace
