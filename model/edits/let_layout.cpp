#include "model/edits/let_layout.h"

#include "model/m/characters.h"
#include "model/m/lexer.h"

#include <QRegularExpression>
#include <algorithm>

namespace millrace {
namespace {

bool hasLineBreak(QStringView text) {
    return std::ranges::any_of(text, [](QChar c) { return syntax::isNewLine(c.unicode()); });
}

/// The end of the comments from `from` to the end of its line. If code follows them there, they belong to that.
int endOfRemark(const QString& text, int from) {
    syntax::Lexer lexer(text, from);
    for (int end = from;;) {
        const syntax::Token token = lexer.next();
        if (hasLineBreak(QStringView(text).sliced(end, token.span.begin - end))) {
            return end;
        }
        if (token.kind != syntax::TokenKind::Comment) {
            return from;
        }
        end = token.span.end;
    }
}

/// Adds `more` such that neither a line comment nor a word before it takes it in.
void append(QString& text, const QString& before, const QString& more) {
    const std::vector<syntax::Token> comments = syntax::tokenize(before);
    const bool inComment = !comments.empty() && comments.back().span.end == before.size() &&
                           before.sliced(comments.back().span.begin).startsWith("//");
    const char32_t next = syntax::codePointAt(more, 0);
    if (inComment && !syntax::isNewLine(next)) {
        text += '\n';
    } else if (syntax::isIdentifierPart(next) && syntax::isIdentifierPart(text.back().unicode())) {
        text += ' ';
    }
    text += more;
}

} // namespace

LetLayout::LetLayout(const syntax::Document& document) {
    const QString& source = document.text;
    const syntax::Expression& expression = *std::get<syntax::ExpressionPtr>(document.root);
    int done = 0;
    const auto takeTo = [&](int end) {
        const int begin = std::exchange(done, end);
        return source.sliced(begin, end - begin);
    };
    head = takeTo(endOfRemark(source, syntax::Lexer(source, expression.span.begin).next().span.end));
    for (const syntax::Binding& variable : std::get<syntax::Let>(expression.node).variables) {
        Line& line = lines.emplace_back();
        line.space = takeTo(syntax::Lexer(source, done).next().span.begin);
        line.text = takeTo(variable.value->span.end);
        const syntax::Token next = syntax::Lexer(source, done).nextSkippingComments();
        if (next.kind == syntax::TokenKind::Comma) {
            line.beforeComma = takeTo(next.span.begin);
            done = next.span.end;
        }
        line.remark = takeTo(endOfRemark(source, done));
    }
    foot = source.sliced(done);
}

void LetLayout::insertAfter(std::size_t step, const QString& binding) {
    const QString& space = lines[step].space;
    const qsizetype lastBreak = space.lastIndexOf('\n');
    const Line line{.space = lastBreak < 0 ? " " : space.sliced(lastBreak), .text = binding};
    lines.insert(lines.begin() + static_cast<std::ptrdiff_t>(step) + 1, line);
}

void LetLayout::swap(std::size_t first, std::size_t second) {
    std::swap(lines[first], lines[second]);
    std::swap(lines[first].space, lines[second].space);
}

void LetLayout::remove(std::size_t step) {
    lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(step));
}

QString LetLayout::description(std::size_t step) const {
    const QString& text = lines[step].text;
    QStringList said;
    syntax::Lexer lexer(text, 0);
    for (syntax::Token token = lexer.next(); token.kind == syntax::TokenKind::Comment; token = lexer.next()) {
        const QString comment = text.sliced(token.span.begin, token.span.length());
        said << (comment.startsWith("//") ? comment.mid(2) : comment.mid(2).chopped(2)).trimmed();
    }
    return said.join('\n').remove('\r');
}

void LetLayout::describe(std::size_t step, const QString& description) {
    static const QRegularExpression lineBreak(R"(\R)");
    Line& line = lines[step];
    // On the line of the step before it, a comment would be that one's.
    line.space = line.space.contains('\n') ? line.space : "\n  ";
    const QString margin = line.space.sliced(line.space.lastIndexOf('\n'));
    QString comments;
    for (const QString& said : description.isEmpty() ? QStringList() : description.split(lineBreak)) {
        comments += ("// " + said).trimmed() + margin;
    }
    line.text = comments + line.text.sliced(syntax::Lexer(line.text, 0).nextSkippingComments().span.begin);
}

QString LetLayout::text() const {
    QString result = head;
    QString before = head;
    for (const Line& line : lines) {
        append(result, before, line.space + line.text);
        if (&line != &lines.back()) {
            result += line.beforeComma + ',';
        } else if (!line.beforeComma.trimmed().isEmpty()) {
            result += line.beforeComma;
        }
        result += line.remark;
        before = line.remark;
    }
    append(result, before, foot);
    return result;
}

} // namespace millrace
