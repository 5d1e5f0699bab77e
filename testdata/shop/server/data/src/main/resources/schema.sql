create table if not exists ledger (customer varchar(80) not null, cents bigint not null);
create table if not exists stock (sku varchar(40) primary key, pieces int not null);
merge into stock values ('tea', 50), ('cup', 20), ('pot', 0);
