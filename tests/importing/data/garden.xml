<?xml version="1.0" encoding="US-ASCII"?>
<!-- The same network as garden.bif. -->
<!DOCTYPE BIF [
    <!ELEMENT BIF ( NETWORK )*>
    <!ATTLIST BIF VERSION CDATA #REQUIRED>
    <!ELEMENT NAME (#PCDATA)>
    <!ATTLIST VARIABLE TYPE (nature|decision|utility) "nature">
]>
<BIF VERSION="0.3">
<NETWORK>
    <NAME>A garden</NAME>
    <VARIABLE TYPE="nature">
        <NAME>lawn</NAME>
        <OUTCOME>&lt;5</OUTCOME><OUTCOME>5-12</OUTCOME><OUTCOME>Wet/Soaked</OUTCOME>
        <PROPERTY>position = (10, 20)</PROPERTY>
    </VARIABLE>
    <VARIABLE><NAME>rain</NAME><OUTCOME>false</OUTCOME><OUTCOME>true</OUTCOME></VARIABLE>
    <variable><name> hose </name><outcome>on</outcome><outcome>off</outcome></variable>
    <DEFINITION>
        <FOR>lawn</FOR><GIVEN>rain</GIVEN><GIVEN>hose</GIVEN>
        <TABLE>0 0.25 0.75  1 0 0  0 0.25 0.75  0.1 0.6 0.3</TABLE>
    </DEFINITION>
    <DEFINITION><FOR>rain</FOR><TABLE>0.8 0.2</TABLE></DEFINITION>
    <DEFINITION><FOR>hose</FOR><GIVEN>rain</GIVEN><TABLE>0.4 0.6 0.01 0.99</TABLE></DEFINITION>
</NETWORK>
</BIF>
