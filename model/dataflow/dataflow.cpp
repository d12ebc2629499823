#include "model/dataflow/dataflow.h"

#include "model/dataflow/destinations.h"
#include "model/dataflow/folder.h"
#include "model/dataflow/parameter.h"
#include "model/dataflow/query_reader.h"
#include "model/dataflow/settings.h"
#include "model/dataflow/splice.h"
#include "model/dataflow/upserts.h"
#include "model/m/lexer.h"
#include "model/m/parser.h"

#include <QDir>
#include <QFileInfo>

#include <algorithm>

namespace millrace {

struct Dataflow::Data {
    QString folder;
    DataflowFiles files;
    syntax::DocumentPtr document;
    Metadata metadata;
    Settings settings;
    std::vector<Query> queries;
};

namespace {

QString absolute(const QString& folder) {
    return QDir::cleanPath(QFileInfo(folder).absoluteFilePath());
}

} // namespace

Dataflow::Dataflow(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

Dataflow Dataflow::load(const QString& folder) {
    return fromFiles(folder, folder::read(absolute(folder)));
}

Dataflow Dataflow::fromFiles(const QString& folder, const DataflowFiles& files) {
    const QString path = absolute(folder);
    const QString mashupName = folder::nameInMessages(path, folder::mashupFile);
    return assemble(path, files, syntax::parse(folder::decode(files.mashup, mashupName), mashupName));
}

Dataflow Dataflow::assemble(const QString& path, const DataflowFiles& files, syntax::DocumentPtr document) {
    Metadata metadata(JsonFile(files.metadata, folder::nameInMessages(path, folder::metadataFile)));
    std::vector<Query> queries = readQueries(*document, metadata);
    Settings settings(files.settings, folder::nameInMessages(path, folder::settingsFile));
    const std::vector<Settings::UnusedKey> unusedKeys = settings.unusedKeys(queries);
    for (Query& query : queries) {
        settings.applyTo(query);
        const QString doubt = whyKeysAreMissed(*document, unusedKeys, query);
        for (Destination& destination : query.destinations) {
            if (destination.unsupported.isEmpty() && destination.kind != Destination::Kind::File) {
                destination.unsupported = doubt;
            }
        }
    }
    return Dataflow(std::make_shared<const Data>(Data{.folder = path,
                                                      .files = files,
                                                      .document = std::move(document),
                                                      .metadata = std::move(metadata),
                                                      .settings = std::move(settings),
                                                      .queries = std::move(queries)}));
}

void Dataflow::save() const {
    folder::write(data_->folder, data_->files);
}

const DataflowFiles& Dataflow::files() const {
    return data_->files;
}

QString Dataflow::folder() const {
    return data_->folder;
}

QString Dataflow::workspace() const {
    return QFileInfo(data_->folder).path();
}

QString Dataflow::name() const {
    const QFileInfo info(data_->folder);
    return info.suffix() == "Dataflow" ? info.completeBaseName() : info.fileName();
}

const syntax::DocumentPtr& Dataflow::document() const {
    return data_->document;
}

const Metadata& Dataflow::metadata() const {
    return data_->metadata;
}

const Settings& Dataflow::settings() const {
    return data_->settings;
}

const std::vector<Query>& Dataflow::queries() const {
    return data_->queries;
}

const Query* Dataflow::find(const QString& query) const {
    const auto found = std::ranges::find(data_->queries, query, &Query::name);
    return found == data_->queries.end() ? nullptr : &*found;
}

const Query& Dataflow::query(const QString& name) const {
    const Query* found = find(name);
    if (found == nullptr) {
        throw Failure(QString("There is no query named \"%1\".").arg(name), {.file = document()->file});
    }
    return *found;
}

QString Dataflow::culture() const {
    return data_->metadata.culture();
}

std::optional<int> Dataflow::maxConcurrency() const {
    return data_->metadata.maxConcurrency();
}

bool Dataflow::allowFastCopy() const {
    return data_->metadata.allowFastCopy();
}

int Dataflow::fastCopyThresholdMb() const {
    return data_->settings.fastCopyThresholdMb();
}

std::optional<Destination> Dataflow::defaultDestination() const {
    QSet<QString> names;
    for (const Query& query : queries()) {
        names << query.name;
    }
    return DestinationReader(Attributes(*document(), document()->section()->attributes.get()), names).byDefault();
}

QString Dataflow::queryText(const QString& query) const {
    return document()->textOf(querySpan(query));
}

syntax::Span Dataflow::querySpan(const QString& query) const {
    const syntax::Member& member = document()->section()->members[&this->query(query) - queries().data()];
    const QString& text = document()->text;
    const syntax::Token equals = syntax::Lexer(text, member.name.span.end).nextSkippingComments();
    syntax::Span span{.begin = equals.span.end, .end = member.span.end - 1};
    while (text[span.begin].isSpace()) {
        ++span.begin;
    }
    while (text[span.end - 1].isSpace()) {
        --span.end;
    }
    return span;
}

Dataflow Dataflow::withQueryText(const QString& query, const QString& text) const {
    return withExpression(querySpan(query), text, {.query = query});
}

Dataflow Dataflow::withStepText(const QString& query, const QString& step, const QString& text) const {
    const std::vector<Step>& steps = this->query(query).steps;
    const auto found = std::ranges::find(steps, step, &Step::name);
    if (found == steps.end()) {
        throw Failure(QString("There is no step named \"%1\".").arg(step), {.file = document()->file, .query = query});
    }
    return withExpression(found->value->span, text, {.query = query, .step = step});
}

Dataflow Dataflow::withStaging(const QString& query, bool staged) const {
    return withMetadata(data_->metadata.withStaging(this->query(query).name, staged));
}

Dataflow Dataflow::withMaxConcurrency(std::optional<int> limit) const {
    return withMetadata(data_->metadata.withMaxConcurrency(limit));
}

Dataflow Dataflow::withParameter(const QString& parameter, const QString& text) const {
    const Query* found = find(parameter);
    if (found == nullptr || !found->parameter) {
        throw Failure(QString("There is no parameter named \"%1\".").arg(parameter), {.file = document()->file});
    }
    const Location owner{.query = parameter};
    QString literal;
    try {
        literal = parameterLiteral(*document(), *found->parameter, text);
    } catch (const Failure& failure) {
        throw Failure(failure.message(), owner);
    }
    return withExpression(found->parameter->value->span, literal, owner);
}

Dataflow Dataflow::withGroup(const QStringList& queries, const QString& group) const {
    const std::vector<QueryGroup> groups = metadata().groups();
    const auto found = std::ranges::find(groups, group, &QueryGroup::name);
    Metadata edited = found == groups.end() ? metadata().withNewGroup(group) : metadata();
    const QString id = found == groups.end() ? edited.groups().back().id : found->id;
    for (const QString& name : queries) {
        edited = edited.withQueryIn(query(name).name, id);
    }
    return withMetadata(edited);
}

Dataflow Dataflow::withExpression(syntax::Span span, const QString& text, const Location& owner) const {
    if (text == document()->textOf(span)) {
        return *this;
    }
    return withMashup(splice(*document(), span, text, owner));
}

Dataflow Dataflow::withMashup(const QString& text) const {
    DataflowFiles edited = files();
    edited.mashup = folder::encode(text, edited.mashup);
    return fromFiles(data_->folder, edited);
}

Dataflow Dataflow::withSettings(const Settings& settings) const {
    DataflowFiles edited = files();
    edited.settings = settings.bytes();
    return assemble(data_->folder, edited, document());
}

Dataflow Dataflow::withMetadata(const Metadata& metadata) const {
    DataflowFiles edited = files();
    edited.metadata = metadata.bytes();
    return assemble(data_->folder, edited, document());
}

} // namespace millrace
