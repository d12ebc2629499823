[DefaultOutputDestinationSettings = [
  DestinationDefinition = [Kind = "Reference", QueryName = "Target", IsNewTarget = true],
  UpdateMethod = [Kind = "Replace"], DestinationTypeSettings = [Kind = "Table"]]]
section Section1;

shared Rate = 2 meta [IsParameterQuery = true, Type = type number, IsParameterQueryRequired = true];

shared Typed = let
  Source = Csv.Document(File.Contents("data/orders.csv")),
  Headed = Table.PromoteHeaders(Source),
  Changed = Table.TransformColumnTypes(Headed,
    {{"id", Int64.Type}, {"placed", type date}, {"region", type text}, {"amount", Currency.Type}})
in
  Changed;

[BindToDefaultDestination = true]
shared Orders = Typed;

[BindToDefaultDestination = true]
shared Totals = let
  Source = Table.RemoveRowsWithErrors(Typed),
  Grouped = Table.Group(Source, {"region"}, {{"total", each List.Sum([amount]) * Rate, type number}})
in
  Grouped;

shared Target = Lakehouse.Contents(){[workspaceId = "7d1c0b2e-1111-4222-8333-444455556666"]}[Data]
  {[lakehouseId = "0f5e7c1a-1111-4222-8333-444455556666"]}[Data];
