#pragma once

#include <QString>

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

/// The syntax tree of M. It is immutable, so threads share it.
namespace millrace::syntax {

/// A half-open range of UTF-16 offsets into the source text.
struct Span {
    int begin = 0;
    int end = 0;

    int length() const { return end - begin; }
    bool contains(int offset) const { return begin <= offset && offset < end; }
    bool operator==(const Span&) const = default;
};

/// An identifier or a field name, without its quotes and escapes.
struct Name {
    QString text;
    Span span;
};

enum class Primitive : std::uint8_t {
    Any,
    AnyNonNull,
    None,
    Null,
    Logical,
    Number,
    Time,
    Date,
    DateTime,
    DateTimeZone,
    Duration,
    Text,
    Binary,
    List,
    Record,
    Table,
    Function,
    Type,
};

enum class UnaryOperator : std::uint8_t { Plus, Minus, Not };

enum class BinaryOperator : std::uint8_t {
    Add,
    Subtract,
    Multiply,
    Divide,
    Combine,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    Coalesce,
    Meta,
};

/// How each is spelt in M.
QString spelling(Primitive primitive);
QString spelling(UnaryOperator op);
QString spelling(BinaryOperator op);

/// The primitive type that `word` names, if any.
std::optional<Primitive> primitiveNamed(QStringView word);

/// How tightly an expression holds together, loosest first.
enum class Precedence : std::uint8_t {
    Coalesce,
    Or,
    And,
    Is,
    As,
    Equality,
    Relational,
    Additive,
    Multiplicative,
    Meta,
    Unary,
    Primary,
};

Precedence precedence(BinaryOperator op);

inline Precedence tighter(Precedence level) {
    return static_cast<Precedence>(static_cast<int>(level) + 1);
}

/// `number` or `nullable number`: what follows `is` and `as`.
struct Assertion {
    Primitive primitive = Primitive::Any;
    bool nullable = false;

    bool operator==(const Assertion&) const = default;
};

struct Expression;
using ExpressionPtr = std::shared_ptr<const Expression>;

struct NullLiteral {};

struct LogicalLiteral {
    bool value = false;
};

/// Also `#infinity` and `#nan`.
struct NumberLiteral {
    double value = 0;
    std::optional<std::int64_t> whole; ///< The exact value, if it was written as digits alone and fits.
};

struct TextLiteral {
    QString value;
};

/// `#!"..."`
struct Verbatim {
    QString text;
};

/// `...`
struct NotImplemented {};

/// `x` or, if inclusive, `@x`.
struct Identifier {
    QString name;
    bool inclusive = false;
};

/// `#binary`, `#date`, `#datetime`, `#datetimezone`, `#duration`, `#sections`, `#shared`, `#table` or `#time`.
struct Intrinsic {
    QString name; ///< With its `#`.
};

/// `Section1!Member`
struct SectionAccess {
    QString section;
    QString member;
};

struct Parenthesized {
    ExpressionPtr inner;
};

struct List {
    struct Item {
        ExpressionPtr first;
        ExpressionPtr last; ///< Set for a range, `first..last`.
    };
    std::vector<Item> items;
};

/// `name = value` in a record or a `let`.
struct Binding {
    Name name;
    ExpressionPtr value;
};

struct Record {
    std::vector<Binding> fields;
};

struct Let {
    std::vector<Binding> variables;
    ExpressionPtr body;
};

/// `target[field]`. Without a target it reads from `_`.
struct FieldAccess {
    ExpressionPtr target;
    Name field;
    bool optional = false;
};

/// `target[[a], [b]]`. Without a target it reads from `_`.
struct Projection {
    ExpressionPtr target;
    std::vector<Name> fields;
    bool optional = false;
};

/// `target{selector}`
struct ItemAccess {
    ExpressionPtr target;
    ExpressionPtr selector;
    bool optional = false;
};

struct Invoke {
    ExpressionPtr function;
    std::vector<ExpressionPtr> arguments;
};

struct Unary {
    UnaryOperator op = UnaryOperator::Plus;
    ExpressionPtr operand;
};

struct Binary {
    BinaryOperator op = BinaryOperator::Add;
    ExpressionPtr left;
    ExpressionPtr right;
};

struct Is {
    ExpressionPtr operand;
    Assertion type;
};

struct As {
    ExpressionPtr operand;
    Assertion type;
};

struct If {
    ExpressionPtr condition;
    ExpressionPtr whenTrue;
    ExpressionPtr whenFalse;
};

/// `(x as number) => ...`, or `each ...`, which has the one parameter `_`.
struct Function {
    struct Parameter {
        Name name;
        std::optional<Assertion> type;
        bool optional = false;
    };
    std::vector<Parameter> parameters;
    std::optional<Assertion> result;
    ExpressionPtr body;
    bool isEach = false;
};

/// `error value`
struct Raise {
    ExpressionPtr value;
};

/// At most one of `otherwise` and `handler` is set. The handler of `catch` is a Function of at most one parameter.
struct Try {
    ExpressionPtr body;
    ExpressionPtr otherwise;
    ExpressionPtr handler;
};

/// `type ...`. The nodes below occur only under one; where they hold a type, any primary expression may stand too.
struct TypeExpression {
    ExpressionPtr type;
};

struct PrimitiveType {
    Primitive primitive = Primitive::Any;
};

struct NullableType {
    ExpressionPtr type;
};

struct ListType {
    ExpressionPtr item;
};

/// A field of a record type or a parameter of a function type.
struct TypedName {
    Name name;
    ExpressionPtr type; ///< Null for a field that states none.
    bool optional = false;
};

struct RecordType {
    std::vector<TypedName> fields;
    bool open = false;
};

struct TableType {
    ExpressionPtr row; ///< A RecordType, or an expression that gives one.
};

struct FunctionType {
    std::vector<TypedName> parameters;
    ExpressionPtr result;
};

struct Expression {
    using Node =
        std::variant<NullLiteral, LogicalLiteral, NumberLiteral, TextLiteral, Verbatim, NotImplemented, Identifier,
                     Intrinsic, SectionAccess, Parenthesized, List, Record, Let, FieldAccess, Projection, ItemAccess,
                     Invoke, Unary, Binary, Is, As, If, Function, Raise, Try, TypeExpression, PrimitiveType,
                     NullableType, ListType, RecordType, TableType, FunctionType>;
    Node node;
    Span span;
    int depth = 1; ///< The levels of the tree from here down, as the parser counted them.

    template <typename T>
    const T* as() const {
        return std::get_if<T>(&node);
    }
};

/// `[attributes] shared Name = value;`
struct Member {
    ExpressionPtr attributes; ///< A Record, or null.
    bool shared = false;
    Name name;
    ExpressionPtr value;
    Span span; ///< From the attributes to the semicolon.
};

struct Section {
    ExpressionPtr attributes; ///< A Record, or null.
    Name name;
    std::vector<Member> members;
};

/// The expressions directly inside `expression`, in source order.
std::vector<ExpressionPtr> children(const Expression& expression);

/// The name that an identifier or a section access stands for. Empty for any other expression.
QString nameOf(const Expression& expression);

/// People copy a formula with the `=` that a formula bar shows before it. This gives a space in its place.
QString withoutLeadingEquals(QString text);

/// The field or variable of that name, or null.
const Binding* findBinding(const std::vector<Binding>& bindings, QStringView name);

} // namespace millrace::syntax
