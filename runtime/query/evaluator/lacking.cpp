#include "runtime/query/evaluator/lacking.h"

namespace millrace::m {
namespace {

// Remove a name when the library gains it.
constexpr const char* names = R"(
    Access.Database AccessControlEntry.ConditionToIdentities AccessControlKind.Allow AccessControlKind.Deny
    AccessControlKind.Type Action.WithErrorContext ActiveDirectory.Domains AdoDotNet.DataSource AdoDotNet.Query
    AdobeAnalytics.Cubes AmazonRedshift.Database AnalysisServices.Database AnalysisServices.Databases
    AzureResourceGraph.Query AzureStorage.Tables Cdm.Contents CommonDataService.Database
    Cube.AddAndExpandDimensionColumn Cube.AddMeasureColumn Cube.ApplyParameter Cube.AttributeMemberId
    Cube.AttributeMemberProperty Cube.CollapseAndRemoveColumns Cube.Dimensions Cube.DisplayFolders
    Cube.MeasureProperties Cube.MeasureProperty Cube.Measures Cube.Parameters Cube.Properties Cube.PropertyKey
    Cube.ReplaceDimensions Cube.Transform DB2.Database Databricks.Catalogs DatabricksMultiCloud.Catalogs
    Dataverse.Contents DeltaLake.Metadata DirectQueryCapabilities.From Embedded.Value
    Essbase.Cubes Excel.CurrentWorkbook Excel.ShapeTable Exchange.Contents FabricAI.Prompt FabricSql.Contents
    Function.InvokeWithErrorContext Geography.FromWellKnownText Geography.ToWellKnownText GeographyPoint.From
    Geometry.FromWellKnownText Geometry.ToWellKnownText GeometryPoint.From GoogleAnalytics.Accounts
    GoogleBigQuery.Database GoogleSheets.Contents Graph.Nodes HdInsight.Containers HdInsight.Contents
    HdInsight.Files Hdfs.Contents Hdfs.Files Identity.From Identity.IsMemberOf IdentityProvider.Default
    Informix.Database Kusto.Contents LimitClauseKind.AnsiSql2008 LimitClauseKind.Limit
    LimitClauseKind.LimitOffset LimitClauseKind.None LimitClauseKind.Top LimitClauseKind.Type
    List.ConformToPageReader Module.Versions MySQL.Database OData.Feed ODataOmitValues.Nulls
    ODataOmitValues.Type Odbc.InferOptions OleDb.DataSource OleDb.Query Oracle.Database Pdf.Tables
    PowerBI.Dataflows PowerBI.Datamarts Progress.DataSourceProgress RData.FromBinary Salesforce.Data
    Salesforce.Reports SapBusinessWarehouse.Cubes SapBusinessWarehouseExecutionMode.BasXml
    SapBusinessWarehouseExecutionMode.BasXmlGzip SapBusinessWarehouseExecutionMode.DataStream
    SapBusinessWarehouseExecutionMode.Type SapHana.Database SapHanaDistribution.All
    SapHanaDistribution.Connection SapHanaDistribution.Off SapHanaDistribution.Statement
    SapHanaDistribution.Type SapHanaRangeOperator.Between SapHanaRangeOperator.Equals
    SapHanaRangeOperator.GreaterThan SapHanaRangeOperator.GreaterThanOrEquals SapHanaRangeOperator.LessThan
    SapHanaRangeOperator.LessThanOrEquals SapHanaRangeOperator.NotEquals SapHanaRangeOperator.Type
    SharePoint.Tables Snowflake.Databases Soda.Feed Sql.Databases SqlExpression.SchemaFrom
    SqlExpression.ToExpression Sybase.Database Tables.GetRelationships Teradata.Database Value.Alternates
    Value.Expression Value.Firewall Value.Lineage Value.Traits Value.VersionIdentity Value.Versions
    Value.ViewError Value.ViewFunction Variable.Value Variable.ValueOrDefault Web.BrowserContents Web.Page
    WebAction.Request WebMethod.Delete WebMethod.Get WebMethod.Head WebMethod.Patch WebMethod.Post WebMethod.Put
    WebMethod.Type
)";

} // namespace

const QStringList& lackingNames() {
    static const QStringList all = QString(names).simplified().split(' ');
    return all;
}

bool isKnownButLacking(const QString& name) {
    return lackingNames().contains(name);
}

} // namespace millrace::m
