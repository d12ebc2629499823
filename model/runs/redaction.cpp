#include "model/runs/redaction.h"

#include "model/kql/lexer.h"
#include "model/m/lexer.h"
#include "model/m/literals.h"
#include "model/runs/literals.h"
#include "model/runs/workspace_runs.h"
#include "model/schedule/work.h"

#include <QMessageAuthenticationCode>
#include <QRegularExpression>

namespace millrace {
namespace {

using Privacy = Literal::Privacy;

QString fingerprint(const QString& value, const QByteArray& key) {
    const QByteArray hash = QMessageAuthenticationCode::hash(value.toUtf8(), key, QCryptographicHash::Sha256);
    return "‹" + QString::fromLatin1(hash.first(4).toHex()) + "›";
}

QString redactedM(const QString& m, const QueryLiterals& found, const QByteArray& key) {
    std::vector<std::pair<syntax::Span, QString>> replacements;
    for (const auto& [span, value, privacy] : found.literals) {
        if (privacy != Privacy::Shown) {
            const QString quote = m[span.begin] == '"' ? "\"" : "";
            replacements.emplace_back(span, quote + fingerprint(value, key) + quote);
        }
    }
    for (const syntax::Span& span : found.comments) {
        replacements.emplace_back(span, "/* " + fingerprint(m.sliced(span.begin, span.length()), key) + " */");
    }
    std::ranges::sort(replacements, {}, [](const auto& each) { return each.first.begin; });
    QString result;
    int done = 0;
    for (const auto& [span, text] : replacements) {
        result += m.sliced(done, span.begin - done) + text;
        done = span.end;
    }
    return result + m.sliced(done);
}

bool showsValue(const QueryLiterals& query) {
    return query.parameterValue && std::ranges::all_of(query.literals, [&](const Literal& literal) {
               return literal.privacy == Privacy::Shown || !query.parameterValue->contains(literal.span.begin);
           });
}

void addSecrets(const QMap<QString, QueryLiterals>& queries, bool ofParameters, Redactor& redactor) {
    for (const auto [name, query] : queries.asKeyValueRange()) {
        for (const Literal& literal : query.literals) {
            if (query.parameterValue.has_value() == ofParameters && literal.privacy == Privacy::Secret) {
                redactor.addSecret(literal.value, ofParameters ? name : QString());
            }
        }
    }
}

void addNames(const QString& m, const QueryLiterals& query, Redactor& redactor) {
    using enum syntax::TokenKind;
    for (const syntax::Token& token : syntax::tokenize(m)) {
        const QStringView text = QStringView(m).sliced(token.span.begin, token.span.length());
        if (token.kind == Identifier || token.kind == FieldName) {
            redactor.addName(text.toString());
        } else if (token.kind == QuotedIdentifier && !token.unclosed) {
            redactor.addName(syntax::unquote(text).text);
        }
    }
    for (const Literal& literal : query.literals) {
        if (literal.privacy == Privacy::Shown) {
            redactor.addName(literal.value);
        }
    }
}

/// A name in M means a query of the same dataflow, so each is traced apart.
QMap<QString, QueryLiterals> literalsIn(const RunRecord& run) {
    QMap<QString, QueryLiterals> all = run.isOfWorkspace() ? QMap<QString, QueryLiterals>() : literalsOf(run.setup);
    for (const QString& dataflow : run.request.dataflows) {
        const QMap<QString, QueryLiterals> own = literalsOf(partOf(run.setup, dataflow));
        for (const auto [name, literals] : own.asKeyValueRange()) {
            all.insert(qualifiedName(dataflow, name), literals);
        }
    }
    return all;
}

/// Only if every dataflow that has the parameter would show it.
bool showsParameter(const RunRecord& run, const QMap<QString, QueryLiterals>& literals, const QString& parameter) {
    QStringList names = run.setup.queries.keys();
    names.removeIf([&](const QString& name) { return nameIn(run, name).query != parameter; });
    return !names.isEmpty() &&
           std::ranges::all_of(names, [&](const QString& name) { return showsValue(literals.value(name)); });
}

void redact(QMap<QString, QString>& settings, const Redactor& redactor) {
    for (QString& value : settings) {
        value = redactor.redacted(value);
    }
}

} // namespace

Redactor redactPlan(RunRecord& run, const QByteArray& key) {
    const QMap<QString, QueryLiterals> literals = literalsIn(run);
    Redactor redactor;
    for (auto& [name, value] : run.request.parameters) {
        if (!showsParameter(run, literals, name)) {
            redactor.addSecret(value, name);
            value = fingerprint(value, key);
        }
    }
    addSecrets(literals, true, redactor);
    addSecrets(literals, false, redactor);
    const auto usesWeb = [](const RunSetup::Query& query) { return query.m.contains("Web."); };
    if (!run.setup.queries.isEmpty() && std::ranges::none_of(run.setup.queries, usesWeb)) {
        redactor.keepPaths();
    }
    for (auto [name, query] : run.setup.queries.asKeyValueRange()) {
        const auto found = literals.find(name);
        redactor.addName(name);
        redactor.addName(nameIn(run, name).query);
        if (found != literals.end()) {
            addNames(query.m, *found, redactor);
        }
        query.m = found != literals.end() ? redactedM(query.m, *found, key) : fingerprint(query.m, key);
    }
    for (RunSetup::Query& query : run.setup.queries) {
        redact(query.settings, redactor);
    }
    return redactor;
}

bool isFingerprint(const QString& value) {
    static const QRegularExpression form("^‹[0-9a-f]{8}›$");
    return value.contains(form);
}

void redact(std::optional<QString>& message, const Redactor& redactor) {
    if (message) {
        message = redactor.redacted(*message);
    }
}

void redact(EvaluationRecord& evaluation, const Redactor& redactor) {
    redact(evaluation.error, redactor);
    for (Wait& wait : evaluation.waits) {
        wait.on = wait.cause != WaitCause::Dependency ? redactor.redacted(wait.on) : wait.on;
    }
    EvaluationDetails& details = evaluation.details;
    for (QString& warning : details.warnings) {
        warning = redactor.redacted(warning);
    }
    for (QStringList* places : {&details.filesSetAside, &details.emptied}) {
        for (QString& place : *places) {
            place = redactor.redacted(place);
        }
    }
    details.reason = details.reason.isEmpty() ? QString() : redactor.redacted(details.reason);
    details.cluster.whyNot = details.cluster.whyNot.isEmpty() ? QString() : redactor.redacted(details.cluster.whyNot);
    for (QString& sql : details.sql) {
        sql = redactor.redactedSql(sql);
    }
    for (SourceRecord& source : details.profile.sources) {
        source.name = redactor.redacted(source.name);
    }
    for (RequestRecord& request : details.profile.requests) {
        request.source = redactor.redacted(request.source);
    }
    for (StepRecord& step : details.profile.steps) {
        step.source = step.source.isEmpty() ? QString() : redactor.redacted(step.source);
    }
    if (details.blockingStep) {
        details.blockingStep->reason = redactor.redacted(details.blockingStep->reason);
    }
}

void redactKql(QString& text, QString& failureReason) {
    Redactor redactor;
    redactor.keepPaths();
    QString result;
    qsizetype done = 0;
    for (const kql::Token& token : kql::tokenize(text)) {
        if ((token.isString() || token.kind == kql::Token::Kind::Bad) && text[token.begin].toLower() == 'h') {
            redactor.addSecret(text.sliced(token.begin + 1, token.end - token.begin - 1).remove('"').remove('\''));
            result += text.sliced(done, token.begin - done) + "h\"…\"";
            done = token.end;
        }
    }
    text = redactor.redacted(result + text.sliced(done));
    failureReason = redactor.redacted(failureReason);
}

} // namespace millrace
