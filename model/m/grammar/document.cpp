#include "model/m/parser.h"

#include "model/m/grammar/rules.h"
#include "model/m/walk.h"

#include <algorithm>
#include <limits>

namespace millrace::syntax {
namespace {

using grammar::Cursor;

void requireLiteral(const Cursor& cursor, const Expression& value) {
    const auto* list = value.as<List>();
    const bool plainList = list != nullptr && std::ranges::none_of(list->items, [](const List::Item& item) {
                               return item.last != nullptr;
                           });
    const bool literal =
        plainList || std::holds_alternative<Record>(value.node) || std::holds_alternative<TextLiteral>(value.node) ||
        std::holds_alternative<NumberLiteral>(value.node) || std::holds_alternative<LogicalLiteral>(value.node) ||
        std::holds_alternative<NullLiteral>(value.node);
    if (!literal) {
        cursor.fail("Attributes may hold only literals: text, numbers, true, false, null, lists and records.",
                    value.span.begin);
    }
    forEachChild(value, [&](const ExpressionPtr& child) { requireLiteral(cursor, *child); });
}

Member member(Cursor& cursor, QSet<QString>& names) {
    Member node{.span = {.begin = cursor.offset()}};
    if (cursor.at(TokenKind::LeftBracket)) {
        node.attributes = grammar::bracketed(cursor);
    }
    node.shared = cursor.accept(TokenKind::Shared);
    node.name = cursor.name();
    cursor.enterQuery(node.name.text);
    if (names.contains(node.name.text)) {
        cursor.fail(QString("There is already a query named \"%1\".").arg(node.name.text), node.name.span.begin);
    }
    names.insert(node.name.text);
    if (node.attributes) {
        requireLiteral(cursor, *node.attributes);
    }
    cursor.expect(TokenKind::Equal);
    node.value = grammar::query(cursor);
    cursor.expect(TokenKind::Semicolon);
    node.span.end = cursor.previousEnd();
    cursor.enterQuery({});
    return node;
}

Section section(Cursor& cursor, ExpressionPtr attributes) {
    if (attributes) {
        requireLiteral(cursor, *attributes);
    }
    cursor.expect(TokenKind::Section);
    Section node{.attributes = std::move(attributes), .name = cursor.name()};
    cursor.expect(TokenKind::Semicolon);
    QSet<QString> names;
    while (!cursor.at(TokenKind::End)) {
        node.members.push_back(member(cursor, names));
    }
    return node;
}

std::variant<ExpressionPtr, Section> root(Cursor& cursor) {
    if (cursor.at(TokenKind::Section)) {
        return section(cursor, nullptr);
    }
    ExpressionPtr first = grammar::query(cursor);
    if (cursor.at(TokenKind::Section) && first->as<Record>() != nullptr) {
        return section(cursor, std::move(first));
    }
    if (!cursor.at(TokenKind::End)) {
        cursor.failExpecting("an operator or the end of the text");
    }
    return first;
}

} // namespace

DocumentPtr parse(const QString& text, const QString& file) {
    // Spans are ints, and the lexer looks a little past its place.
    if (text.size() > std::numeric_limits<int>::max() / 2) {
        throw Failure("The text is too long to be read as M.", {.file = file});
    }
    auto document = std::make_shared<Document>();
    document->file = file;
    document->text = text;
    Cursor cursor(document->text, file);
    document->root = root(cursor);
    document->comments = cursor.takeComments();
    return document;
}

} // namespace millrace::syntax
