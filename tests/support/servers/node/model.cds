@path: '/odata'
service Test {
  entity Plain {
    key id : Integer;
    n : Integer;
    x : Double;
    d : Decimal(9, 2);
    t : String;
    day : Date;
    f : Boolean;
  }

  entity Hard {
    key id : Integer;
    part : Integer;
    c0 : Integer;
    c1 : Double;
    c2 : String;
    c3 : Date;
    c4 : Boolean;
    c5 : String;
    c6 : Decimal(19, 4);
    c7 : Decimal(15, 9);
    c8 : DateTime;
    c9 : Timestamp;
    c10 : Integer;
    c11 : Time;
  }

  entity Customers {
    key id : Integer;
    name : String;
    orders : Association to many Orders on orders.customer = $self;
  }

  entity Orders {
    key id : Integer;
    customer : Association to Customers;
  }
}
