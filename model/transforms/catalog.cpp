#include "model/transforms/families.h"

namespace millrace::transforms {

QString Sample::unusedName(const QString& wanted) const {
    QString name = wanted;
    for (int number = 1; types.contains(name); ++number) {
        name = wanted + '.' + QString::number(number);
    }
    return name;
}

bool Sample::areMoney(const QStringList& names) const {
    return std::ranges::all_of(names, [this](const QString& name) { return typeOf(name) == "Currency.Type"; });
}

void Sample::checkUnused(const QString& name) const {
    if (types.contains(name)) {
        throw Failure(QString("There is already a column named “%1”.").arg(name));
    }
}

QString Transform::heading() const {
    // The commands of these are named after one use of the form.
    static const QHash<QString, QString> own{{"changeType", "Change type"},
                                             {"reorderColumns", "Reorder columns"},
                                             {"renameColumns", "Rename columns"},
                                             {"indexColumn", "Index column"}};
    return own.value(id, QString(title).remove(u'…'));
}

bool Transform::hasForm() const {
    return std::ranges::any_of(fields, [](const Field& field) { return !field.label.isEmpty(); });
}

Values Transform::start(const QString& input, const Sample& sample) const {
    Values values = initialValues(fields);
    values["input"] = input;
    if (values.contains("column")) {
        values["column"] = sample.firstColumn();
    }
    if (values.contains("columns")) {
        values["columns"] = sample.selected;
    }
    if (suggest) {
        suggest(values, sample);
    }
    return values;
}

Values Transform::resume(const Values& read, const Sample& sample) const {
    Values values = initialValues(fields);
    values.insert(read);
    if (recall) {
        recall(values, sample);
    }
    return values;
}

Values Transform::revise(const Values& before, Values after, const Sample& sample) const {
    if (!suggest) {
        return after;
    }
    Values proposedBefore = before;
    Values proposed = after;
    suggest(proposedBefore, sample);
    suggest(proposed, sample);
    const Values used = write(*this, before).used;
    for (const Field& field : fields) {
        const QVariant old = before[field.name];
        const bool wasUnused = !field.advisory && !used.contains(field.name) && old == field.initial;
        if (after[field.name] == old && (proposedBefore[field.name] == old || wasUnused)) {
            after[field.name] = proposed[field.name];
        }
    }
    return after;
}

Values Transform::repropose(Values values, const Sample& before, const Sample& after) const {
    Values proposedBefore = values;
    Values proposed = values;
    if (suggest) {
        suggest(proposedBefore, before);
        suggest(proposed, after);
    }
    for (const Field& field : fields) {
        if (values[field.name] == proposedBefore[field.name]) {
            values[field.name] = proposed[field.name];
        }
    }
    return values;
}

Values Transform::finish(Values values, const Sample& sample) const {
    if (derive) {
        derive(values, sample);
    }
    const Written written = write(*this, values);
    if (!written.problem.isEmpty()) {
        throw Failure(written.problem);
    }
    const QString name = written.used["name"].toString();
    const bool takesItsPlace = id == "mergeColumns" && values["columns"].toStringList().contains(name);
    if (!name.isEmpty() && !takesItsPlace) {
        sample.checkUnused(name);
    }
    return written.used;
}

bool Transform::appliesTo(const Sample& sample) const {
    const qsizetype count = sample.selected.size();
    const bool ofKind = std::ranges::all_of(
        sample.selected, [&](const QString& name) { return isOfKind(columnKind, sample.typeOf(name)); });
    switch (needs) {
    case Needs::Table:
        return true;
    case Needs::Column:
        return ofKind && count == 1;
    case Needs::Columns:
        return ofKind && count >= 1;
    case Needs::SeveralColumns:
        return ofKind && count >= 2;
    case Needs::TwoColumns:
        return ofKind && count == 2;
    default:
        return false;
    }
}

const std::vector<Transform>& catalog() {
    static const std::vector<Transform> all = [] {
        std::vector<Transform> transforms;
        // A custom column reads any Table.AddColumn, so its family is last.
        for (const auto family :
             {columnTransforms, expandTransforms, splitTransforms, rowTransforms, groupTransforms, tableTransforms,
              cellTransforms, statisticTransforms, twoColumnTransforms, newColumnTransforms}) {
            for (Transform& transform : family()) {
                transform.fields.push_back(field::of(Field::Kind::Formula, "input"));
                transforms.push_back(std::move(transform));
            }
        }
        return transforms;
    }();
    return all;
}

const Transform& transformNamed(const QString& id) {
    const auto found = std::ranges::find(catalog(), id, &Transform::id);
    if (found == catalog().end()) {
        throw std::logic_error("There is no transform " + id.toStdString());
    }
    return *found;
}

Transform preset(Transform base, const QString& id, const QString& title, const QString& icon, Transform::Hook choose) {
    base.form = std::exchange(base.id, id);
    base.title = title;
    base.icon = icon;
    base.suggest = [before = base.suggest, choose = std::move(choose)](Values& values, const Sample& sample) {
        if (before) {
            before(values, sample);
        }
        if (choose) {
            choose(values, sample);
        }
    };
    return base;
}

Transform::Hook suggestName(const QString& wanted) {
    return [wanted](Values& values, const Sample& sample) { values["name"] = sample.unusedName(wanted); };
}

Field convertedColumns() {
    return field::of(Field::Kind::Columns, "converted").orBlank();
}

Transform::Hook convertToText(const QString& field) {
    return [field](Values& values, const Sample& sample) {
        QStringList columns = values[field].toStringList();
        columns.removeIf([&](const QString& column) { return sample.typeOf(column) == "text"; });
        values["converted"] = columns;
    };
}

} // namespace millrace::transforms
