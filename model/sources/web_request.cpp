#include "model/sources/web_request.h"

#include "model/m/printer.h"
#include "model/sources/recipe.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

namespace millrace::sources {
namespace {

using Paging = WebRequest::Paging;
using syntax::Expression;
using syntax::quoteFieldName;
using syntax::quoteText;

QString recordText(const WebRequest::Pairs& pairs) {
    QStringList fields;
    for (const auto& [name, value] : pairs) {
        fields << quoteFieldName(name) + " = " + value;
    }
    return '[' + fields.join(", ") + ']';
}

/// `query` is M for that option, if it is not just the request's own.
QString contentsText(const WebRequest& request, const QString& address, const QString& query = {}) {
    WebRequest::Pairs options;
    if (!query.isEmpty() || !request.query.empty()) {
        options.emplace_back("Query", query.isEmpty() ? recordText(request.query) : query);
    }
    if (!request.headers.empty()) {
        options.emplace_back("Headers", recordText(request.headers));
    }
    if (!request.apiKeyName.isEmpty()) {
        options.emplace_back("ApiKeyName", quoteText(request.apiKeyName));
    }
    return "Web.Contents(" + address + (options.empty() ? QString() : ", " + recordText(options)) + ')';
}

QString pathText(const QStringList& fields, const QString& mark) {
    QString text = "answer";
    for (const QString& field : fields) {
        text += '[' + quoteFieldName(field) + ']' + mark;
    }
    return text;
}

/// M for the request of the page at `position`, which is null or a number for the first.
QString pageText(const WebRequest& request) {
    const QString own = recordText(request.query);
    const QString position = recordText({{request.positionName, "Text.From(position)"}});
    switch (request.paging) {
    case Paging::NextLink:
        return contentsText(request, "if position = null then address else follow(position)",
                            "if position = null then " + own + " else []");
    case Paging::Cursor:
        return contentsText(request, "address", own + " & (if position = null then [] else " + position + ')');
    default:
        return contentsText(request, "address", own + " & " + position);
    }
}

QString pagesText(const WebRequest& request) {
    const bool counts = request.paging == Paging::PageNumber || request.paging == Paging::Offset;
    const QString first = request.paging == Paging::PageNumber ? QString::number(request.firstPage)
                          : counts                             ? "0"
                                                               : "null";
    const QString next =
        !counts ? "let given = " + pathText(request.nextPath, "?") + " in if given = \"\" then null else given"
                : "if List.IsEmpty(rows) then null else position + " +
                      QString(request.paging == Paging::Offset ? "List.Count(rows)" : "1");
    // The headers may hold a token, so they go to no other server.
    const QString follow = request.paging != Paging::NextLink ? QString() : R"(
    follow = (link) => let to = Uri.Combine(address, link), server = each Uri.Parts(_)[[Scheme], [Host], [Port]]
      in if server(to) = server(address) then to else error "The link to the next page leads to another server.",)";
    return QString(R"(let
    address = %1,%2
    read = (position) => let
        answer = Json.Document(%3),
        rows = %4,
        next = %5
      in [Rows = rows, Next = next],
    after = (last) => if last[Next] = null then null else let page = read(last[Next]) in
      if List.IsEmpty(page[Rows]) then (if page[Next] = last[Next] then null else page)
      else if page[Rows] = last[Rows] then error "The server gave the same page twice. Check the paging in this step's settings."
      else page
  in
    List.Combine(List.Generate(() => read(%6), each _ <> null, after, each [Rows])))")
        .arg(request.addressParts.join(" & "), follow, pageText(request), pathText(request.rowsPath, {}), next, first);
}

bool isValue(const Expression& expression) {
    const auto* conversion = callOf(expression, "Text.From");
    return expression.as<syntax::TextLiteral>() ||
           !syntax::nameOf(conversion && conversion->arguments.size() == 1 ? *conversion->arguments[0] : expression)
                .isEmpty();
}

bool readAddress(const Expression& address, QStringList& parts) {
    if (const auto* joined = address.as<syntax::Binary>(); joined && joined->op == syntax::BinaryOperator::Combine) {
        return readAddress(*joined->left, parts) && readAddress(*joined->right, parts);
    }
    parts << syntax::print(address);
    return isValue(address);
}

bool readPairs(const Expression& expression, WebRequest::Pairs& pairs) {
    const auto* record = expression.as<syntax::Record>();
    return record && std::ranges::all_of(record->fields, [&](const syntax::Binding& field) {
               pairs.emplace_back(field.name.text, syntax::print(*field.value));
               return isValue(*field.value);
           });
}

void collectRecords(const Expression& expression, std::vector<const Expression*>& records) {
    if (expression.as<syntax::Record>()) {
        records.push_back(&expression);
        return;
    }
    std::ranges::for_each(syntax::children(expression),
                          [&](const syntax::ExpressionPtr& child) { collectRecords(*child, records); });
}

/// With paging, the option Query has the request's own record first, and then that of the position.
bool readOptions(const syntax::Invoke& call, WebRequest& request) {
    const auto* options = call.arguments.size() == 2 ? call.arguments[1]->as<syntax::Record>() : nullptr;
    const auto read = [&](const syntax::Binding& option) {
        if (option.name.text == "Query" && request.isPaged()) {
            std::vector<const Expression*> records;
            collectRecords(*option.value, records);
            const auto* last = records.empty() ? nullptr : records.back()->as<syntax::Record>();
            request.positionName = last && !last->fields.empty() ? last->fields.front().name.text : QString();
            return last && readPairs(*records.front(), request.query);
        }
        if (option.name.text == "ApiKeyName") {
            request.apiKeyName = textsIn(*option.value).value(0);
            return option.value->as<syntax::TextLiteral>() != nullptr;
        }
        return (option.name.text == "Query" && readPairs(*option.value, request.query)) ||
               (option.name.text == "Headers" && readPairs(*option.value, request.headers));
    };
    return call.arguments.size() == 1 || (options && std::ranges::all_of(options->fields, read));
}

QStringList pathIn(const Expression& expression) {
    const auto* access = expression.as<syntax::FieldAccess>();
    return access && access->target ? pathIn(*access->target) << access->field.text : QStringList();
}

/// The settings are picked loosely, and count only if they write the same M again.
std::optional<WebRequest> readPages(const Expression& expression, const syntax::Let& let) {
    const syntax::Binding* reading = syntax::findBinding(let.variables, u"read");
    const auto* function = reading ? reading->value->as<syntax::Function>() : nullptr;
    const auto* page = function ? function->body->as<syntax::Let>() : nullptr;
    const auto* call = callWithin(expression, "Web.Contents");
    const auto* start = callWithin(*let.body, "read");
    if (!page || page->variables.size() != 3 || !call || !start) {
        return std::nullopt;
    }
    const Expression& next = *page->variables[2].value;
    const auto* given = next.as<syntax::Let>();
    WebRequest request{.paging =
                           given ? (syntax::findBinding(let.variables, u"follow") ? Paging::NextLink : Paging::Cursor)
                           : callWithin(next, "List.Count") ? Paging::Offset
                                                            : Paging::PageNumber,
                       .rowsPath = pathIn(*page->variables[1].value),
                       .nextPath = given ? pathIn(*given->variables.front().value) : QStringList()};
    request.firstPage = request.paging == Paging::PageNumber ? syntax::print(*start->arguments[0]).toInt() : 1;
    const bool isRead = readAddress(*let.variables.front().value, request.addressParts) && readOptions(*call, request);
    return isRead && spells(pagesText(request), expression) ? std::optional(request) : std::nullopt;
}

/// What a page holds besides its records, and its longest list.
struct PageSurvey {
    void look(const QJsonObject& object, const QStringList& path) {
        constexpr qsizetype deepest = 3;
        for (auto field = object.begin(); field != object.end(); ++field) {
            const QStringList to = path + QStringList(field.key());
            if (field->isObject() && to.size() < deepest) {
                look(field->toObject(), to);
            } else if (field->isArray() && field->toArray().size() > mostRows && field->toArray().at(0).isObject()) {
                mostRows = field->toArray().size();
                rowsPath = to;
            } else if (!field->isArray()) {
                values.emplace_back(to, field->toString());
            }
        }
    }

    qsizetype mostRows = 0;
    QStringList rowsPath;
    std::vector<std::pair<QStringList, QString>> values; ///< With the text of those that are one.
};

} // namespace

QString webRequestText(const WebRequest& request) {
    return request.isPaged() ? pagesText(request) : contentsText(request, request.addressParts.join(" & "));
}

std::optional<WebRequest> readWebRequest(const Expression& expression) {
    if (const auto* let = expression.as<syntax::Let>()) {
        return readPages(expression, *let);
    }
    WebRequest request;
    const auto* call = callOf(expression, "Web.Contents");
    return call && readAddress(*call->arguments[0], request.addressParts) && readOptions(*call, request)
               ? std::optional(request)
               : std::nullopt;
}

WebRequest withLikelyPaging(WebRequest request, const QByteArray& firstPage) {
    static const QRegularExpression link("^(https?:)?/|^\\?");
    PageSurvey survey;
    survey.look(QJsonDocument::fromJson(firstPage).object(), {});
    request.rowsPath = survey.rowsPath;
    const auto propose = [&](Paging paging, const QStringList& next, const QString& position) {
        if (survey.mostRows > 0 && (!request.isPaged() || paging == Paging::NextLink)) {
            request.paging = paging;
            request.nextPath = next;
            request.positionName = position;
        }
    };
    for (const auto& [path, text] : survey.values) {
        const QString name = path.join(' ').toLower();
        if (name.contains("next") && text.contains(link)) {
            propose(Paging::NextLink, path, {});
        } else if (!text.isEmpty() && !name.contains("prev") &&
                   (name.contains("cursor") || (name.contains("next") && name.contains("token")))) {
            propose(Paging::Cursor, path, name.contains("cursor") ? "cursor" : "pageToken");
        }
    }
    for (const auto& [path, text] : survey.values) {
        if (path.last() == "page" || path.last() == "offset") {
            propose(path.last() == "page" ? Paging::PageNumber : Paging::Offset, {}, path.last());
        }
    }
    return request;
}

} // namespace millrace::sources
