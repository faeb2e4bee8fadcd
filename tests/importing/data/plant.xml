<?xml version="1.0"?>
<opsa-mef>
  <define-fault-tree name="plant">
    <label>Two top gates, and each kind of input</label>
    <define-gate name="no-cooling">
      <label>No water
        reaches the core</label>
      <or>
        <gate name="pumps"/>
        <and><basic-event name="valve"/><not><house-event name="bypass"/></not></and>
      </or>
    </define-gate>
    <define-gate name="pumps">
      <attributes><attribute name="room" value="B2"/></attributes>
      <atleast min="2"><event name="a"/><event name="b"/><event name="c" type="basic-event"/></atleast>
    </define-gate>
    <define-gate name="alarm"><xor><basic-event name="a"/><basic-event name="valve"/></xor></define-gate>
    <define-house-event name="bypass"><constant value="false"/></define-house-event>
  </define-fault-tree>
  <model-data>
    <define-basic-event name="a"><exponential><parameter name="rate"/><system-mission-time/></exponential></define-basic-event>
    <define-basic-event name="b"><exponential><parameter name="rate"/><system-mission-time/></exponential></define-basic-event>
    <define-basic-event name="c"><exponential><float value="2e-5"/><int value="1000"/></exponential></define-basic-event>
    <define-basic-event name="valve"><float value="1.0E-3"/></define-basic-event>
    <define-parameter name="rate" unit="hours-1"><float value="1e-5"/></define-parameter>
  </model-data>
</opsa-mef>
